#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "parley/transport.hpp"
#include "transports/http/http_client.hpp"
#include "transports/http/outbox.hpp"

namespace parley::internal {

/// MCP over HTTP: Streamable HTTP in both eras, and the HTTP+SSE of revision 2024-11-05.
///
/// Each message is carried by a coroutine, which calls the receiver directly. The receiver may call back, so the public
/// methods only take notes: coroutines are started and destroyed later, from the loop.
class HttpTransport final : public Transport {
 public:
  HttpTransport(Loop& loop, std::shared_ptr<const Remote> remote, std::shared_ptr<Receiver> receiver,
                const Limits& limits);
  ~HttpTransport() override { *self_ = nullptr; }

  void send(const Outgoing& outgoing) override;
  void close() override;
  void release(RequestId id, bool answered) override;
  void when_ready(const std::function<void()>& ready) override;
  void when_listening(const std::function<void()>& listening) override;

 private:
  // One POST for each message: http_transport.cpp.
  Async<> carry(PendingMessage& message);
  [[nodiscard]] HttpRequest request_for(const PendingMessage& message) const;
  Async<> take_success(PendingMessage& message, const HttpRequest& request, HttpClient::Lease& transfer);
  void take_body(PendingMessage& message, Transfer& transfer);
  [[noreturn]] void take_error(PendingMessage& message, Transfer& transfer);
  void fail(PendingMessage& message, const std::exception_ptr& error);
  Async<std::size_t> read_stream(Transfer& transfer, PendingMessage* message);
  [[nodiscard]] ConnectionError no_reply(const Transfer& transfer) const;
  void later(std::function<void()> job);
  void count_person(bool waiting);
  void end(ConnectionError why);

  // Sessions and streams of the legacy revisions: legacy.cpp.
  void forget_session();
  /// What a 400 or 404 turned out to mean.
  enum class Expiry : std::uint8_t { none, before_request, after_request };
  Async<Expiry> check_expiry(const HttpRequest& request, Transfer& refused);
  void note_capabilities(std::string_view initialize);
  [[nodiscard]] HttpRequest session_request(Verb verb) const;
  Async<> resume(PendingMessage& message, std::string session_id, SsePosition position);
  Async<> listen();
  void announce_ready();
  Async<bool> open_old_stream();
  static Async<> until_first_event(Transfer& stream);
  static const SseEvent* find_endpoint_event(Transfer& stream);
  void adopt_old_stream(HttpClient::Lease stream);
  Async<> read_old_stream(HttpClient::Lease stream);
  Async<> wait_for_one_way(std::chrono::milliseconds timeout);
  Async<> shut_down();

  Loop& loop_;
  std::shared_ptr<HttpTransport*> self_ = std::make_shared<HttpTransport*>(this);
  std::shared_ptr<Receiver> receiver_;
  std::size_t people_ = 0;
  bool closing_ = false;
  bool ended_ = false;

  std::string session_id_;
  std::optional<Revision> session_revision_;
  std::optional<Url> old_endpoint_;  ///< Where messages go, once the transport is HTTP+SSE.
  bool try_sse_first_;
  bool http2_;
  bool server_may_ask_ = false;  ///< The client declared something that it serves.
  std::vector<std::function<void()>> on_listening_;
  std::function<void()> on_ready_;
  Timer ready_timer_{loop_};

  // The coroutines come last, so that they are destroyed first.
  HttpClient client_;
  Outbox outbox_;
  Async<> listener_;
  Async<> old_stream_;
  Async<> closer_;
};

}  // namespace parley::internal
