#include "transports/http/http_client.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"

namespace parley::internal {
namespace {

constexpr int most_redirects = 5;
// Enough for no token, a stored one, a refreshed one and a new one, with a DPoP nonce on the way.
constexpr int most_refusals = 4;
constexpr std::size_t body_in_errors = 4096;

bool is_redirect(const ResponseHead& head) { return head.status / 100 == 3 && !head.location.empty(); }

bool is_refusal(const ResponseHead& head) {
  return head.status == 401 || (head.status == 403 && !head.challenges.empty());
}

/// Any header may be a key, unless it is one of the protocol's own.
void hide_header_values(std::string& text, std::span<const Header> headers) {
  for (const auto& [name, value] : headers) {
    const std::string lower = lower_case(name);
    if (lower.starts_with("mcp-") || lower == "accept" || lower == "content-type") continue;
    const std::string_view words = trim_space(value);
    redact(text, words.substr(words.rfind(' ') + 1));
  }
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

  std::shared_ptr<const Url> url = request.url != nullptr ? std::make_shared<Url>(*request.url) : url_;
  for (int redirects = 0, refusals = 0;;) {
    Lease transfer = borrow();
    const std::string token = authorizer != nullptr ? authorizer->token() : std::string();
    start(*transfer, request, *url);
    while (transfer->running() && !transfer->streaming()) co_await transfer->progress();
    check_response(*transfer, token);
    if (!transfer->head().ok()) hide_header_values(transfer->body(), request.headers);

    const ResponseHead& head = transfer->head();
    const bool cured = authorizer != nullptr && authorizer->learn(head);
    if (is_redirect(head)) {
      url = redirect(*transfer, request.verb, url, ++redirects);
    } else if (!is_refusal(head) || request.expect_refusal) {
      co_return transfer;
    } else if (!may_renew) {
      throw refusal_error(*transfer, token, "It needs credentials that it accepts: a header, a token or OAuth.");
    } else if (++refusals > most_refusals) {
      throw refusal_error(*transfer, token, "It refused every token.");
    } else if (!cured) {
      co_await answer_refusal(*transfer, token, need);
    }
  }
}

void HttpClient::start(Transfer& transfer, const HttpRequest& request, const Url& url) const {
  RequestHeaders& headers = transfer.headers();
  headers.clear();
  headers.add("Accept", request.verb == Verb::get ? "text/event-stream" : "application/json, text/event-stream");
  if (request.verb == Verb::post) headers.add("Content-Type", "application/json");
  if (request.revision) headers.add("MCP-Protocol-Version", to_string(*request.revision));
  if (!request.session_id.empty()) headers.add("Mcp-Session-Id", request.session_id);
  if (!request.position.last_id.empty()) headers.add("Last-Event-ID", request.position.last_id);
  headers.add(request.headers);
  if (remote_->authorizer) remote_->authorizer->sign(request.verb, url, headers);
  headers.add(remote_->headers);
  transfer.start(request.verb, url, request.body, request.repeatable, request.position);
}

void HttpClient::check_response(Transfer& transfer, const std::string& token) const {
  if (transfer.head().complete && !transfer.head().ok()) return hide_secrets(transfer.body(), token);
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
  if (transfer.head().status == 403 && !need.more_scope()) throw refusal_error(transfer, token, "");
  if (token != authorizer.token()) co_return;
  // Servers check the token before its scope, so a new one may yet lack some.
  if (need.tried == Renewal::granted && !(need.more_scope() && need.refusal->scope != need.scope_asked))
    throw refusal_error(transfer, token, "It refused a new token too.");
  if (need.more_scope()) need.scope_asked = need.refusal->scope;
  const Renewal renewal = co_await authorizer.renew(need, on_person_);
  if (renewal == Renewal::none) throw refusal_error(transfer, token, "No better token is to be had.");
  need.tried = std::max(need.tried, renewal);
}

void HttpClient::hide_secrets(std::string& text, const std::string& token) const {
  redact(text, token);
  hide_header_values(text, remote_->headers);
  redact(text, remote_->url.query);
}

ConnectionError HttpClient::status_error(Transfer& transfer, std::string_view remark) const {
  const int status = transfer.head().status;
  return ConnectionError(concat(url_->name(), " answered HTTP ", std::to_string(status), remark),
                         {.delivery = status == 429 ? Delivery::not_sent : Delivery::outcome_unknown,
                          .http_status = status,
                          .http_body = excerpt(transfer.body(), body_in_errors),
                          .retry_after = transfer.retry_after()});
}

AuthorizationError HttpClient::refusal_error(Transfer& transfer, const std::string& token,
                                             std::string_view advice) const {
  std::string header = transfer.head().challenges;
  hide_secrets(header, token);
  const Challenge challenge = parse_challenge(header);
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
