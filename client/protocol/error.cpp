#include "parley/error.hpp"

#include <array>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/fields.hpp"
#include "parley/server.hpp"

namespace parley {

using internal::concat;
using internal::join;

constexpr std::array<std::string_view, 2> names(Delivery /*any*/) { return {"not_sent", "outcome_unknown"}; }

void fields(auto& field, Violation& violation) {
  field("pointer", violation.pointer);
  field("message", violation.message);
}

void fields(auto& field, ConnectionFacts& facts) {
  field("delivery", facts.delivery);
  field("exitCode", facts.exit_code);
  field("signal", facts.signal);
  field.sparse("stderr", facts.stderr_tail);
  field("httpStatus", facts.http_status);
  field.sparse("httpBody", facts.http_body);
}

namespace {

using Strings = std::vector<std::string>;

std::string capability_message(const Strings& missing, std::string_view method, std::string_view server,
                               Revision revision, const Json& declared) {
  const std::string who = concat("server ", internal::in_quotes(server), " (MCP ", to_string(revision), ")");
  if (missing.empty()) return concat(method, " is not part of the revision that ", who, " speaks");
  const Strings paths = Capabilities(declared).paths();
  return concat(method.empty() ? "this client" : method, " needs ", join(missing), ", which ", who,
                " did not declare. It declared ", paths.empty() ? "nothing" : internal::excerpt(join(paths), 1000),
                ". If it serves more than it says, add the capability to `assume`.");
}

std::string connection_message(std::string_view cause, const ConnectionFacts& facts) {
  std::string message(cause);
  if (!facts.http_body.empty()) message += ": " + internal::excerpt(facts.http_body, 500);
  const std::string_view tail = facts.stderr_tail;
  if (const std::size_t last = tail.find_last_not_of(" \r\n"); last != std::string_view::npos)
    message += concat("\nIts stderr ends with:\n", tail.substr(0, last + 1));
  return message;
}

Json connection_details(std::string_view cause, const ConnectionFacts& facts) {
  Json details = to_json(facts).set("cause", cause);
  if (facts.retry_after) details.set("retryAfterSeconds", facts.retry_after->count());
  return details;
}

std::string validation_message(std::string_view subject, const std::vector<Violation>& violations) {
  Strings lines;
  for (const auto& [pointer, message] : violations)
    lines.push_back(concat(pointer.empty() ? "it" : pointer, " ", message));
  return concat(subject, lines.empty() ? "" : ": ", join(lines, "; "));
}

Json validation_details(const std::vector<Violation>& violations, const std::optional<Json>& result) {
  Json details = {{"violations", to_json(violations)}};
  if (result) details.set("result", *result);
  return details;
}

}  // namespace

std::string internal::in_quotes(std::string_view text) { return Json(excerpt(text)).dump(); }

std::string_view to_string(ErrorKind kind) noexcept {
  constexpr std::array<std::string_view, 10> kinds{"capability", "version",  "rpc",           "timeout",    "cancelled",
                                                   "connection", "protocol", "authorization", "validation", "usage"};
  return kinds[static_cast<std::size_t>(kind)];
}

Error::Error(ErrorKind kind, const std::string& message, Json details)
    : std::runtime_error(message), kind_(kind), details_(std::move(details)) {}

Json Error::to_json() const {
  Json json = {{"kind", to_string(kind_)}, {"message", what()}};
  for (const auto& [key, value] : details_.members()) json.set(key, value);
  return json;
}

CapabilityError::CapabilityError(const Strings& missing, std::string_view method, std::string_view server,
                                 Revision revision, const Json& declared)
    : Error(ErrorKind::capability, capability_message(missing, method, server, revision, declared),
            {{"capability", missing.empty() ? std::string() : missing.front()},
             {"missing", Json::array(missing)},
             {"method", method},
             {"server", server},
             {"revision", to_string(revision)},
             {"declared", declared}}),
      revision_(revision) {}

std::string CapabilityError::capability() const { return from_json<std::string>(details()["capability"]); }
Strings CapabilityError::missing() const { return from_json<Strings>(details()["missing"]); }
std::string CapabilityError::method() const { return from_json<std::string>(details()["method"]); }
std::string CapabilityError::server() const { return from_json<std::string>(details()["server"]); }
Json CapabilityError::declared() const { return details()["declared"]; }

VersionError::VersionError(const Strings& client, const Strings& server)
    : Error(ErrorKind::version,
            concat("no common protocol revision: this client speaks ", join(client), "; the server speaks ",
                   server.empty() ? "none of them" : internal::excerpt(join(server), 500)),
            {{"client", Json::array(client)}, {"server", Json::array(server)}}) {}

Strings VersionError::client_revisions() const { return from_json<Strings>(details()["client"]); }
Strings VersionError::server_revisions() const { return from_json<Strings>(details()["server"]); }

RpcError::RpcError(std::int64_t code, std::string_view message, const Json& data, std::string_view context)
    : Error(ErrorKind::rpc, concat(context, context.empty() ? "" : ": ", message, " (", std::to_string(code), ")"),
            {{"code", code}, {"serverMessage", message}, {"data", data}}) {}

std::int64_t RpcError::code() const { return details()["code"].as_int(); }
std::string RpcError::message() const { return from_json<std::string>(details()["serverMessage"]); }
Json RpcError::data() const { return details()["data"]; }

TimeoutError::TimeoutError(const std::string& message) : Error(ErrorKind::timeout, message) {}

CancelledError::CancelledError(const std::string& message) : Error(ErrorKind::cancelled, message) {}

ConnectionError::ConnectionError(std::string_view cause, const ConnectionFacts& facts)
    : Error(ErrorKind::connection, connection_message(cause, facts), connection_details(cause, facts)) {}

std::string ConnectionError::cause() const { return from_json<std::string>(details()["cause"]); }

ConnectionFacts ConnectionError::facts() const {
  auto facts = from_json<ConnectionFacts>(details());
  if (const Json* seconds = details().find("retryAfterSeconds")) facts.retry_after.emplace(seconds->as_int());
  return facts;
}

Delivery ConnectionError::delivery() const { return from_json<Delivery>(details()["delivery"]); }

ConnectionError ConnectionError::with(Delivery delivery) const {
  ConnectionFacts changed = facts();
  changed.delivery = delivery;
  return ConnectionError(cause(), changed);
}

ProtocolError::ProtocolError(const std::string& message, Json details)
    : Error(ErrorKind::protocol, message, std::move(details)) {}

LimitError::LimitError(std::string_view what, std::string_view limit, std::size_t value)
    : ProtocolError(concat(what, " passed the limit of ", std::to_string(value), " (limits.", limit, ")"),
                    {{"limit", limit}, {"value", value}}) {}

std::string LimitError::limit() const { return from_json<std::string>(details()["limit"]); }

AuthorizationError::AuthorizationError(const std::string& message, Json details)
    : Error(ErrorKind::authorization, message, std::move(details)) {}

ValidationError::ValidationError(std::string_view subject, const std::vector<Violation>& violations,
                                 const std::optional<Json>& result)
    : Error(ErrorKind::validation, validation_message(subject, violations), validation_details(violations, result)) {}

std::vector<Violation> ValidationError::violations() const {
  return from_json<std::vector<Violation>>(details()["violations"]);
}

std::optional<Json> ValidationError::result() const { return from_json<std::optional<Json>>(details()["result"]); }

UsageError::UsageError(const std::string& message, Json details)
    : Error(ErrorKind::usage, message, std::move(details)) {}

ParseError::ParseError(std::string_view cause, std::size_t line, std::size_t column)
    : UsageError(
          concat("invalid JSON at line ", std::to_string(line), ", column ", std::to_string(column), ": ", cause),
          {{"line", line}, {"column", column}}) {}

std::size_t ParseError::line() const { return from_json<std::size_t>(details()["line"]); }
std::size_t ParseError::column() const { return from_json<std::size_t>(details()["column"]); }

}  // namespace parley
