#include "transports/http/http_client.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "transports/http/error_body.hpp"
#include "transports/http/header_secrets.hpp"

namespace parley::internal {
namespace {

// As RFC 2068 advised. One is usual.
constexpr int most_redirects = 5;
// Enough for no token, a stored one, a refreshed one and a new one, with a DPoP nonce on the way.
constexpr int most_refusals = 4;
// Enough for the start of a stack trace.
constexpr std::size_t body_in_errors = 4096;

bool is_redirect(const ResponseHead& head) { return head.status / 100 == 3 && !head.location.empty(); }

bool is_refusal(const ResponseHead& head) {
  return head.status == 401 || (head.status == 403 && !head.challenges.empty());
}

/// Whether the server read the request, for it to fail under its own id.
bool names_request(Transfer& transfer, const HttpRequest& request) {
  const std::optional<ErrorBody> body = read_error_body(transfer.body());
  return body && body->answers(request.id);
}

/// Whether a 401 could be a tool's own, passed on from a service behind it, rather than that of the server's door.
bool may_follow_work(Transfer& transfer, const HttpRequest& request, const std::string& token) {
  if (request.repeatable || !request.id || transfer.head().status != 401) return false;
  return transfer.head().challenges.empty() || (!token.empty() && names_request(transfer, request));
}

/// How long a connection may have been idle, and still be sure to be open when a request reaches its other end.
std::chrono::milliseconds longest_safe_idle(std::optional<std::chrono::milliseconds> keep_alive) {
  using std::chrono::milliseconds;
  // The quickest common server that does not say, Gunicorn, closes after 2 s.
  constexpr milliseconds unless_told{1500};
  // A slow round trip, with one lost packet.
  constexpr milliseconds margin{2000};
  // A load balancer in front may pass the header on, and itself close after a minute.
  constexpr milliseconds longest{50'000};
  return keep_alive ? std::min(*keep_alive - std::min(*keep_alive / 2, margin), longest) : unless_told;
}

}  // namespace

void HttpClient::GiveBack::operator()(Transfer* transfer) const {
  std::unique_ptr<Transfer> owned(transfer);
  // libcurl leaves state behind in a handle that failed.
  if (!owned->completed()) return;
  std::string().swap(owned->body());
  client->idle_.push_back(std::move(owned));
}

HttpClient::Lease HttpClient::borrow() {
  if (idle_.empty()) idle_.push_back(std::make_unique<Transfer>(multi_, remote_->route, *url_, limit_));
  Lease lease(idle_.back().release(), {this});
  idle_.pop_back();
  return lease;
}

Async<HttpClient::Lease> HttpClient::open(const HttpRequest& request) {
  Authorizer* const authorizer = remote_->authorizer.get();
  const bool may_renew = authorizer != nullptr && request.effort != Effort::none;
  Need need{.may_ask_person = request.effort == Effort::ask_person};
  if (may_renew && authorizer->due()) co_await authorizer->renew(need, on_person_);

  add_headers(remote_->secrets, request.headers);
  std::shared_ptr<const Url> url = request.url != nullptr ? std::make_shared<Url>(*request.url) : url_;
  for (int redirects = 0, refusals = 0;;) {
    Lease transfer = borrow();
    const std::string token = authorizer != nullptr ? authorizer->token() : std::string();
    start(*transfer, request, *url);
    while (transfer->running() && !transfer->streaming()) co_await transfer->progress();
    check_response(*transfer);

    const ResponseHead& head = transfer->head();
    const bool cured = authorizer != nullptr && authorizer->learn(head);
    if (is_redirect(head) && !names_request(*transfer, request)) {
      url = redirect(*transfer, request.verb, url, ++redirects);
    } else if (!is_refusal(head) || request.expect_refusal) {
      co_return transfer;
    } else if (!may_renew) {
      throw refusal_error(*transfer, "It needs credentials that it accepts: a header, a token or OAuth.");
    } else if (++refusals > most_refusals) {
      throw refusal_error(*transfer, "It refused every token.");
    } else if (!cured) {
      bool unread = !may_follow_work(*transfer, request, token);
      if (!unread) unread = co_await refuses_harmless_request(*transfer, *url);
      // A challenge still asks for another token, which the next call will need.
      if (unread || !head.challenges.empty()) co_await answer_refusal(*transfer, token, need);
      if (!unread) throw refusal_error(*transfer, "The request may have run, so it was not sent again.");
    }
  }
}

void HttpClient::start(Transfer& transfer, const HttpRequest& request, const Url& url) {
  RequestHeaders& headers = transfer.headers();
  headers.clear();
  headers.add("Accept", request.verb == Verb::get ? "text/event-stream" : "application/json, text/event-stream");
  if (request.verb == Verb::post) headers.add("Content-Type", "application/json");
  if (request.revision) headers.add("MCP-Protocol-Version", to_string(*request.revision));
  if (!request.session_id.empty()) headers.add("Mcp-Session-Id", request.session_id);
  if (!request.position.last_id.empty()) headers.add("Last-Event-ID", request.position.last_id);
  if (!cookies_.empty()) add_cookies(headers, request);
  headers.add(request.headers);
  if (remote_->authorizer) remote_->authorizer->sign(request.verb, url, headers);
  headers.add(remote_->headers);
  // Were the server to close the connection just then, nobody could tell whether the request had run.
  const bool may_reuse = request.repeatable || multi_->retire_idle_connections(longest_safe_idle(keep_alive_));
  transfer.use_new_connection(request.new_connection || !may_reuse);
  transfer.start(request.verb, url, request.body, request.repeatable, request.position);
}

void HttpClient::add_cookies(RequestHeaders& headers, const HttpRequest& request) const {
  std::string_view own;
  for (const std::span<const Header> given : {std::span<const Header>(remote_->headers), request.headers})
    for (const Header& header : given)
      if (equal_ignoring_case(header.name, "Cookie")) own = header.value;
  headers.add("Cookie", cookies_.header(own));
}

/// Asks with the very same headers, because another request may have renewed the token since.
Async<bool> HttpClient::refuses_harmless_request(Transfer& refused, const Url& url) {
  const Lease check = borrow();
  check->headers() = refused.headers();
  check->start(Verb::post, url, harmless_request, true);
  while (check->running() && !check->streaming()) co_await check->progress();
  co_return is_refusal(check->head());
}

void HttpClient::check_response(Transfer& transfer) {
  const ResponseHead& head = transfer.head();
  for (const std::string& cookie : head.cookies) cookies_.set(cookie);
  if (head.keep_alive) keep_alive_ = head.keep_alive;
  if (head.complete && !head.ok()) return;
  if (transfer.streaming() || transfer.completed()) return;
  if (transfer.too_large()) throw too_large();
  throw ConnectionError(
      concat(transfer.sent() ? "lost the connection to " : "could not reach ", url_->name(), ": ", transfer.failure()),
      {.delivery = transfer.sent() ? Delivery::outcome_unknown : Delivery::not_sent});
}

std::shared_ptr<const Url> HttpClient::redirect(Transfer& transfer, Verb verb, const std::shared_ptr<const Url>& from,
                                                int hops) {
  const int status = transfer.head().status;
  std::optional<Url> to = Url::parse(transfer.head().location, from.get());
  const bool keeps_request = status == 307 || status == 308 || verb == Verb::get;
  const auto refuse = [&](std::string_view why) {
    const std::string where = to ? in_quotes(to->name()) : "something that is no HTTP URL";
    const ConnectionError error = status_error(transfer, concat(", a redirect to ", where, ", ", why));
    return keeps_request ? error.with(Delivery::not_sent) : error;
  };
  if (!to || to->origin != from->origin) throw refuse("which is another origin. Dial that URL if you trust it");
  if (!keeps_request) throw refuse("which would drop the message. Dial that URL instead");
  if (hops > most_redirects) throw refuse("after too many others");

  auto next = std::make_shared<const Url>(std::move(*to));
  // Frameworks answer a missing or extra slash with 307, every time.
  const bool lasting = status == 308 || (without_final_slash(next->path) == without_final_slash(from->path) &&
                                         next->query == from->query);
  if (lasting && from == url_ && verb == Verb::post) url_ = next;
  return next;
}

Async<> HttpClient::answer_refusal(Transfer& transfer, const std::string& token, Need& need) {
  Authorizer& authorizer = *remote_->authorizer;
  need.refusal = parse_challenge(transfer.head().challenges);
  need.refused_token = token;
  need.peer_address = transfer.peer_address();
  if (transfer.head().status == 403 && !need.more_scope()) throw refusal_error(transfer, "");
  if (token != authorizer.token()) co_return;
  // Servers check the token before its scope, so a new one may yet lack some.
  if (need.tried == Renewal::granted && !(need.more_scope() && need.refusal->scope != need.scope_asked))
    throw refusal_error(transfer, "It refused a new token too.");
  if (need.more_scope()) need.scope_asked = need.refusal->scope;
  const Renewal renewal = co_await authorizer.renew(need, on_person_);
  if (renewal == Renewal::none) throw refusal_error(transfer, "No better token is to be had.");
  need.tried = std::max(need.tried, renewal);
}

ConnectionError HttpClient::status_error(Transfer& transfer, std::string_view remark) const {
  const int status = transfer.head().status;
  return ConnectionError(concat(url_->name(), " answered HTTP ", std::to_string(status), remark),
                         {.delivery = Delivery::outcome_unknown,
                          .http_status = status,
                          .http_body = excerpt(transfer.body(), body_in_errors),
                          .retry_after = transfer.retry_after()});
}

AuthorizationError HttpClient::refusal_error(Transfer& transfer, std::string_view advice) const {
  const Challenge challenge = parse_challenge(transfer.head().challenges);
  const int status = transfer.head().status;
  std::string message = concat(url_->name(), " answered HTTP ", std::to_string(status));
  const std::string_view words = challenge.description.empty() ? trim_space(transfer.body()) : challenge.description;
  if (!challenge.error.empty()) message += " " + in_quotes(challenge.error);
  if (!words.empty()) message += ": " + in_quotes(words);
  if (!challenge.scope.empty()) message += ", and wants the scope " + in_quotes(challenge.scope);
  return AuthorizationError(concat(message, advice.empty() ? "" : ". ", advice),
                            {{"httpStatus", status}, {"error", challenge.error}, {"scope", challenge.scope}});
}

}  // namespace parley::internal
