#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/runtime/async.hpp"
#include "parley/dial.hpp"
#include "transports/http/authorities.hpp"
#include "transports/http/headers.hpp"
#include "transports/http/multi.hpp"
#include "transports/http/sse.hpp"
#include "transports/http/url.hpp"
#include "transports/http/zone.hpp"

namespace parley::internal {

enum class Verb : std::uint8_t { get, post, remove };
/// The name on the wire. The text is static and ends with a NUL.
std::string_view verb_name(Verb verb) noexcept;

/// How requests get to a host.
struct Route {
  TlsOptions tls{};
  std::optional<std::string> proxy{};
  std::string unix_socket{};
  bool http2 = false;
};

/// HTTP requests, one after another, on one libcurl handle. Destroying it abandons the one in flight. Use it only on
/// the loop.
class Transfer final : private Multi::Request {
 public:
  /// Its requests must all be to the origin of `url`. `limit` bounds a body or an event.
  Transfer(std::shared_ptr<Multi> multi, const Route& route, const Url& url, std::size_t limit);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// For a request that a server chose: it connects to no address nearer than `nearest`, and ends within `timeout`.
  /// Every other transfer of its `Multi` must be confined alike, since they share connections.
  void confine(Zone nearest, std::chrono::milliseconds timeout);

  /// The next request opens a connection, and leaves those that are kept to others. Later ones do so too, until this
  /// is turned off.
  void use_new_connection(bool wanted);

  /// Fill these before each `start`.
  RequestHeaders& headers() noexcept { return headers_; }
  /// The body must last until the request ends. Unless `repeatable`, it is written to the network at most once.
  void start(Verb verb, const Url& url, std::string_view body, bool repeatable, const SsePosition& position = {});
  /// Raised when the request has ended, an event stream has opened, or events have come.
  Signal& progress() noexcept { return progress_; }

  /// Whether more of the response is to come.
  [[nodiscard]] bool running() const noexcept { return running_ || !unparsed_.empty(); }
  /// Whether the whole response came, whatever its status.
  [[nodiscard]] bool completed() const noexcept { return !running() && result_ == CURLE_OK; }
  /// Whether the response is a successful event stream, open or over. Otherwise it has a `body`.
  [[nodiscard]] bool streaming() const noexcept { return head_.complete && head_.ok() && head_.event_stream; }
  [[nodiscard]] bool too_large() const noexcept { return too_large_; }
  [[nodiscard]] const ResponseHead& head() const noexcept { return head_; }
  std::string& body() noexcept { return body_; }
  /// The reader clears these. They come a few thousand at a time at most, and the loop turns in between.
  std::vector<SseEvent>& events() noexcept { return events_; }
  [[nodiscard]] const SsePosition& position() const noexcept { return parser_.position(); }

  /// Whether any of the request can have left.
  [[nodiscard]] bool sent() const noexcept { return sends_ != 0; }
  /// Why it is not `completed`.
  [[nodiscard]] std::string failure() const;
  [[nodiscard]] std::string peer_address() const;
  [[nodiscard]] std::optional<std::chrono::seconds> retry_after() const;

 private:
  void set(CURLoption option, auto value);
  void set_route(const Route& route, const Url& url);
  void end(CURLcode result) noexcept override;
  void wake() override;
  [[nodiscard]] bool paused() const noexcept override { return paused_; }
  bool take_body(std::string_view bytes);
  bool take_events(std::string_view bytes);
  void parse_more();
  void set_paused(bool paused) noexcept;

  static curl_socket_t on_open(void* self, curlsocktype purpose, curl_sockaddr* address) noexcept;
  static int on_send(void* self, char* peer, char* local, int peer_port, int local_port) noexcept;
  static std::size_t on_header(char* bytes, std::size_t one, std::size_t size, void* self) noexcept;
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t size, void* self) noexcept;

  std::shared_ptr<Multi> multi_;
  std::shared_ptr<const Authorities> authorities_;
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed_url_{nullptr, curl_url_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::size_t limit_;
  std::uint16_t port_;
  Zone nearest_ = Zone::this_machine;
  std::string url_;
  std::optional<Verb> verb_;
  RequestHeaders headers_;
  std::vector<curl_slist> header_list_;
  Signal progress_;

  bool running_ = false;
  bool repeatable_ = false;
  bool too_large_ = false;
  bool too_near_ = false;
  bool paused_ = false;
  bool body_started_ = false;
  bool new_connection_ = false;
  int sends_ = 0;
  CURLcode result_ = CURLE_OK;
  std::array<char, CURL_ERROR_SIZE> error_{};
  ResponseHead head_;
  std::string body_;
  SseParser parser_;
  std::vector<SseEvent> events_;
  std::size_t lines_before_turn_ = 0;
  std::deque<std::string> unparsed_;  ///< What a stream brought beyond one turn's share. Reading waits for it.
  std::size_t unparsed_bytes_ = 0;
  Timer next_turn_{multi_->loop()};
};

}  // namespace parley::internal
