#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "client/protocol/envelope.hpp"
#include "client/runtime/async.hpp"
#include "client/session/observers.hpp"
#include "parley/transport.hpp"

namespace parley::internal {

class Channel;
struct Parsed;

/// One request and its reply. Destroying it before the reply comes cancels the request.
class Exchange {
 public:
  /// Sends the request, or throws. `on_end` runs later, from the top of the loop, and may destroy the exchange.
  Exchange(Channel& channel, const Request& request, Job on_end, Interceptor::OnOutcome observer = {});
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  [[nodiscard]] RequestId id() const noexcept { return id_; }
  [[nodiscard]] bool ended() const noexcept { return ended_; }
  /// The server had forgotten the session, so the request did not run.
  [[nodiscard]] bool expired() const noexcept { return expired_; }
  /// The server's error, with `context` in front, if the reply was one.
  [[nodiscard]] std::optional<RpcError> refusal(std::string_view context) const;
  /// Moves the result out. Throws the refusal or the failure instead.
  Json result(std::string_view context);
  /// Gives up without telling the server, as negotiation must.
  void drop_quietly() noexcept { quiet_ = true; }

 private:
  friend class Channel;
  void tell_observer();

  Channel& channel_;  ///< It ends every exchange before it goes, and one that has ended does not use it.
  Job on_end_;
  Interceptor::OnOutcome observer_;
  RequestId id_ = 0;
  Json result_ = nullptr;
  Json error_ = nullptr;
  std::exception_ptr failure_;
  bool ended_ = false;
  bool expired_ = false;
  bool quiet_ = false;
};

/// JSON-RPC over one transport: it writes messages, reads what comes back as tolerantly as it can without guessing, and
/// pairs replies with requests. It knows no MCP method but cancellation. Use it only on the loop.
class Channel {
 public:
  /// Gets everything that is not a reply.
  class Listener {
   public:
    virtual ~Listener() = default;
    /// `cause` is the request of ours in whose response it came, where the transport can tell.
    virtual void on_request(const Json& id, std::string_view method, const Json& params,
                            std::optional<RequestId> cause) = 0;
    virtual void on_notification(std::string_view method, const Json& params) = 0;
    virtual void on_expired() = 0;
    virtual void on_waiting_for_person(bool waiting) = 0;
    /// The channel carries no more messages. Its exchanges fail after this returns.
    virtual void on_lost(const std::exception_ptr& why) = 0;
    /// The transport is gone too.
    virtual void on_shut_down() = 0;
  };

  /// Opens a transport, or throws. The channel keeps itself and the listener alive until `on_shut_down`.
  static std::shared_ptr<Channel> open(const Endpoint& endpoint, Observers& observers,
                                       std::shared_ptr<Listener> listener);
  Channel(Observers& observers, std::shared_ptr<Listener> listener);

  [[nodiscard]] bool is_open() const noexcept { return !lost_; }
  /// See `Transport::has_unread`.
  [[nodiscard]] bool has_unread() const { return is_open() && transport_->has_unread(); }
  /// The revision that notifications and replies are written in.
  void set_revision(Revision revision) noexcept { revision_ = revision; }
  /// Runs `ready`, perhaps more than once, when the transport is ready or the channel is lost.
  void when_ready(Job ready);
  /// Ends once no notification that the server sends would be lost.
  Async<> until_listening();

  void notify(std::string_view method, const Json& params);
  /// Answers a request of the server's. `member` is "result" or "error".
  void respond(const Json& id, std::string_view member, const Json& value);

  /// Reports a fault of the server's. In strict mode that closes the channel.
  void tolerate(Diagnostic diagnostic);
  /// Fails what is pending with this error, and shuts the transport down.
  void close(const std::exception_ptr& why);

 private:
  friend class Exchange;
  class Inlet;

  void start(Exchange& exchange, const Request& request);
  void abandon(const Exchange& exchange) noexcept;
  void send(const Outgoing& message);
  void send_other(std::string_view method, const Json& body);
  template <class Action>
  void call_transport(Action action);

  void receive(std::string&& text, std::optional<RequestId> cause);
  /// Reads the value that the text starts with, and leaves in it what follows.
  void receive_first(std::string& text);
  void receive_value(const Json& message, const Parsed& parsed);
  void receive_reply(const Json& message, const Envelope& parts, const Parsed& parsed);
  void oversized(std::string_view head, std::string_view tail, Excess excess);
  void unreadable(std::string_view head, std::string_view tail, const std::exception_ptr& why);

  void fail_all(const std::exception_ptr& why);
  void end(RequestId id, const Envelope& reply, std::exception_ptr failure);
  void expire(std::optional<RequestId> refused);
  bool lose(const std::exception_ptr& why);
  void shut_down();

  Observers& observers_;
  Loop& loop_;
  std::shared_ptr<Channel> self_;
  std::shared_ptr<Listener> listener_;
  std::unique_ptr<Transport> transport_;
  boost::unordered_flat_map<RequestId, Exchange*> pending_;
  RequestId last_id_ = 0;
  std::optional<RequestId> cause_;  ///< Of the text that is being read.
  std::optional<Revision> revision_;
  JsonWriter writer_;
  Job on_ready_;
  std::exception_ptr lost_;
  Timer give_up_;
  bool inside_transport_ = false;
};

}  // namespace parley::internal
