#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "transports/http/authorizer.hpp"
#include "transports/http/cookies.hpp"
#include "transports/http/transfer.hpp"

namespace parley::internal {

/// What `dial` was told, checked. Every connection of an endpoint shares it.
struct Remote {
  Url url;
  Headers headers{};
  Route route{};
  std::size_t max_requests = 0;
  std::shared_ptr<Authorizer> authorizer{};
  Secrets secrets{};
  bool try_sse_first = false;
};

/// How far a request may go to get a token.
enum class Effort : std::uint8_t { none, quiet, ask_person };

/// One request to the MCP server. What it refers to must last until it ends.
struct HttpRequest {
  Verb verb = Verb::post;
  const Url* url = nullptr;  ///< Null for the server's own.
  std::string_view body{};
  std::span<const Header> headers{};
  std::optional<Revision> revision{};
  std::string session_id{};
  SsePosition position{};
  bool repeatable = true;
  Effort effort = Effort::quiet;
  bool expect_refusal = false;  ///< A refusal is then a response like any other.
  std::optional<RequestId> id{};
  bool new_connection = false;  ///< Leave the kept connections to others.
};

/// A body that any server may be sent any number of times. No other request has its id.
inline constexpr std::string_view harmless_request = R"({"jsonrpc":"2.0","id":"parley-check","method":"ping"})";

/// Gets requests past redirects and refusals to one MCP server. Use it only on the loop.
class HttpClient {
 public:
  struct GiveBack {
    HttpClient* client;
    void operator()(Transfer* transfer) const;
  };
  /// A transfer on loan, which must not outlive its client.
  using Lease = std::unique_ptr<Transfer, GiveBack>;

  HttpClient(Loop& loop, std::shared_ptr<const Remote> remote, std::size_t limit, std::function<void(bool)> on_person)
      : remote_(std::move(remote)),
        url_(remote_, &remote_->url),
        limit_(limit),
        on_person_(std::move(on_person)),
        multi_(std::make_shared<Multi>(loop)) {}

  /// Ends with an event stream, open or over, or with a whole response of any status. Otherwise it throws.
  Async<Lease> open(const HttpRequest& request);

  [[nodiscard]] const Url& url() const noexcept { return *url_; }
  /// An error for a response, with its status, body and `Retry-After`.
  [[nodiscard]] ConnectionError status_error(Transfer& transfer, std::string_view remark = {}) const;
  [[nodiscard]] LimitError too_large() const { return {"a message from the server", "message_bytes", limit_}; }

 private:
  Lease borrow();
  void start(Transfer& transfer, const HttpRequest& request, const Url& url);
  void add_cookies(RequestHeaders& headers, const HttpRequest& request) const;
  void check_response(Transfer& transfer);
  Async<bool> refuses_harmless_request(Transfer& refused, const Url& url);
  std::shared_ptr<const Url> redirect(Transfer& transfer, Verb verb, const std::shared_ptr<const Url>& from, int hops);
  Async<> answer_refusal(Transfer& transfer, const std::string& token, Need& need);

  [[nodiscard]] AuthorizationError refusal_error(Transfer& transfer, std::string_view advice) const;

  std::shared_ptr<const Remote> remote_;
  std::shared_ptr<const Url> url_;
  std::size_t limit_;
  std::function<void(bool)> on_person_;
  std::shared_ptr<Multi> multi_;
  std::vector<std::unique_ptr<Transfer>> idle_;
  Cookies cookies_;
  std::optional<std::chrono::seconds> keep_alive_;
};

}  // namespace parley::internal
