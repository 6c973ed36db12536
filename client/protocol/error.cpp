#include "parley/error.hpp"

#include <algorithm>
#include <array>

#include "client/base/ascii.hpp"
#include "client/base/error_access.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/fields.hpp"
#include "parley/methods.hpp"
#include "parley/server.hpp"
#include "parley/user_input.hpp"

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
  field.sparse("searchPath", facts.search_path);
}

namespace {

using Strings = std::vector<std::string>;

/// Room for a cause, a URL and the way to fix it.
constexpr std::size_t longest_message = 800;
/// Room for a sentence or a short list of a server's own, inside a message.
constexpr std::size_t longest_quote = 300;

/// The start of the text, with one space for each run of control characters and the indentation after it.
std::string on_one_line(std::string_view text, std::size_t bytes) {
  std::string line;
  bool in_gap = false;
  for (const char character : internal::trim_space(text)) {
    const bool control = static_cast<unsigned char>(character) < ' ' || character == '\x7f';
    if (control && !in_gap) line += ' ';
    in_gap = control || (in_gap && character == ' ');
    if (!in_gap) line += character;
    if (line.size() > bytes) break;
  }
  return internal::excerpt(line, bytes);
}

/// Copies `error` as the first of these classes that it is.
template <class Class, class... Others>
std::exception_ptr copy_as_first_of(const Error& error, const auto& change) {
  if (const auto* exact = dynamic_cast<const Class*>(&error)) {
    Class copy = *exact;
    change(copy);
    return std::make_exception_ptr(copy);
  }
  if constexpr (sizeof...(Others) > 0) return copy_as_first_of<Others...>(error, change);
  return nullptr;
}

/// A path that no revision knows may be a typo. `assume` helps a method past the gate, but would make `require`
/// pointless.
std::string capability_advice(const Strings& missing, std::string_view method, Strings known) {
  if (!method.empty()) return " If it serves more than it says, add the capability to `assume`.";
  for (const Method& row : method_table()) known.emplace_back(row.capability);
  for (const std::string& path : missing) {
    const auto is_within = [&](const std::string& other) { return other == path || other.starts_with(path + '.'); };
    if (std::ranges::any_of(known, is_within)) continue;
    // The names of extensions share long prefixes, so closeness says little there.
    if (std::string hint = suggestion(path, known); !hint.empty() && path.find('/') == std::string::npos) return hint;
  }
  return "";
}

std::string capability_message(const Strings& missing, std::string_view method, std::string_view server,
                               Revision revision, const Json& declared) {
  const std::string who = concat("server ", internal::in_quotes(server), " (MCP ", to_string(revision), ")");
  if (missing.empty()) return concat(method, " is not part of the revision that ", who, " speaks");
  const Strings paths = Capabilities(declared).paths();
  return concat(method.empty() ? "this client" : method, " needs ", join(missing), ", which ", who,
                " did not declare. It declared ",
                paths.empty() ? "nothing" : internal::excerpt(join(paths), longest_quote), ".",
                capability_advice(missing, method, paths));
}

std::string connection_message(std::string_view cause, const ConnectionFacts& facts) {
  const std::string body = on_one_line(facts.http_body, longest_quote);
  const bool web_page = body.starts_with('<') || internal::lower_case(body).find("<html") != std::string::npos;
  return body.empty() || web_page ? std::string(cause) : concat(cause, ": ", body);
}

Json connection_details(std::string_view cause, const ConnectionFacts& facts) {
  Json details = to_json(facts).set("cause", cause);
  if (facts.retry_after) details.set("retryAfterSeconds", facts.retry_after->count());
  return details;
}

std::string validation_message(std::string_view subject, const std::vector<Violation>& violations) {
  constexpr std::size_t most_named = 8;  // About as many as fit the line.
  Strings lines;
  for (const auto& [pointer, message] : std::span(violations).first(std::min(violations.size(), most_named)))
    lines.push_back(concat(pointer.empty() ? "it" : pointer, " ", message));
  if (violations.size() > most_named)
    lines.push_back(concat("and ", std::to_string(violations.size() - most_named), " more"));
  return concat(subject, lines.empty() ? "" : ": ", join(lines, "; "));
}

Json validation_details(const std::vector<Violation>& violations, const std::optional<Json>& result) {
  Json details = {{"violations", to_json(violations)}};
  if (result) details.set("result", *result);
  return details;
}

Json with_members(Json object, const Json& more) {
  for (const auto& [key, value] : more.members()) object.set(key, value);
  return object;
}

Strings paths_of(const Json& changes) {
  Strings paths;
  for (const Json& change : changes) paths.emplace_back(change["path"].string_or({}));
  return paths;
}

std::string contract_message(const Json& changes, std::string_view server) {
  Strings lines;
  for (const Json& change : changes)
    lines.push_back(concat(change["path"].string_or({}), ": ", change["message"].string_or({})));
  return concat("server ", internal::in_quotes(server),
                " breaks the contract that this program was built with: ", join(lines, "; "));
}

}  // namespace

std::string internal::in_quotes(std::string_view text) { return Json(excerpt(text)).dump(); }

std::string_view to_string(ErrorKind kind) noexcept {
  constexpr std::array<std::string_view, 10> kinds{"capability", "version",  "rpc",           "timeout",    "cancelled",
                                                   "connection", "protocol", "authorization", "validation", "usage"};
  return kinds[static_cast<std::size_t>(kind)];
}

Error::Error(ErrorKind kind, const std::string& message, Json details)
    : std::runtime_error(on_one_line(message, longest_message)), kind_(kind), details_(std::move(details)) {
  if (!details_.is_object()) details_ = Json();
  if (message != std::runtime_error::what()) details_.set("fullMessage", message);
}

std::optional<std::string> Error::task_id() const {
  const Json& id = details_["taskId"];
  return id.is_string() ? std::optional<std::string>(id.as_string()) : std::nullopt;
}

std::exception_ptr internal::ErrorAccess::copy_with(const Error& error, const std::string& message,
                                                    const Json& details) {
  const auto change = [&](Error& copy) {
    static_cast<std::runtime_error&>(copy) = std::runtime_error(message);
    copy.details_ = details;
  };
  // Each class stands before its base.
  return copy_as_first_of<ContractError, CapabilityError, VersionError, RpcError, TimeoutError, RefusedError,
                          CancelledError, ConnectionError, LimitError, ProtocolError, AuthorizationError,
                          ValidationError, ParseError, UsageError, Error>(error, change);
}

std::exception_ptr with_detail(std::exception_ptr error, std::string_view key, Json value) {
  if (!error) return error;
  try {
    std::rethrow_exception(error);
  } catch (const Error& original) {
    Json details = internal::ErrorAccess::details(original);
    return internal::ErrorAccess::copy_with(original, original.what(), details.set(key, std::move(value)));
  } catch (...) {
    return error;
  }
}

std::exception_ptr with_server_name(std::exception_ptr error, std::string_view name) {
  if (!error || name.empty()) return error;
  try {
    std::rethrow_exception(error);
  } catch (const Error& original) {
    if (!original.server_name().empty()) return error;
    Json details = internal::ErrorAccess::details(original);
    return internal::ErrorAccess::copy_with(original, concat(internal::in_quotes(name), ": ", original.what()),
                                            details.set("serverName", name));
  } catch (...) {
    return error;
  }
}

std::string Error::server_name() const { return std::string(details_["serverName"].string_or("")); }

Json Error::to_json() const {
  Json json = {{"kind", to_string(kind_)}, {"message", what()}};
  for (const auto& [key, value] : details_.members()) json.set(key, value);
  return json;
}

CapabilityError::CapabilityError(const Strings& missing, std::string_view method, std::string_view server,
                                 Revision revision, const Json& declared)
    : CapabilityError(capability_message(missing, method, server, revision, declared), missing, method, server,
                      revision, declared, nullptr) {}

CapabilityError::CapabilityError(const std::string& message, const Strings& missing, std::string_view method,
                                 std::string_view server, Revision revision, const Json& declared,
                                 const Json& more_details)
    : Error(ErrorKind::capability, message,
            with_members({{"capability", missing.empty() ? std::string() : missing.front()},
                          {"missing", Json::array(missing)},
                          {"method", method},
                          {"server", server},
                          {"revision", to_string(revision)},
                          {"declared", declared}},
                         more_details)),
      revision_(revision) {}

std::string CapabilityError::capability() const { return from_json<std::string>(details()["capability"]); }
Strings CapabilityError::missing() const { return from_json<Strings>(details()["missing"]); }
std::string CapabilityError::method() const { return from_json<std::string>(details()["method"]); }
std::string CapabilityError::server() const { return from_json<std::string>(details()["server"]); }
Json CapabilityError::declared() const { return details()["declared"]; }

ContractError::ContractError(const Json& changes, std::string_view method, std::string_view server, Revision revision,
                             const Json& declared)
    : CapabilityError(contract_message(changes, server), paths_of(changes), method, server, revision, declared,
                      {{"changes", changes}}) {}

Json ContractError::changes() const { return details()["changes"]; }

VersionError::VersionError(const Strings& client, const Strings& server)
    : Error(ErrorKind::version,
            concat("no common protocol revision: this client speaks ", join(client), "; the server speaks ",
                   server.empty() ? "none of them" : internal::excerpt(join(server), longest_quote)),
            {{"client", Json::array(client)}, {"server", Json::array(server)}}) {}

Strings VersionError::client_revisions() const { return from_json<Strings>(details()["client"]); }
Strings VersionError::server_revisions() const { return from_json<Strings>(details()["server"]); }

RpcError::RpcError(std::int64_t code, std::string_view message, const Json& data, std::string_view context)
    : Error(ErrorKind::rpc,
            concat(context, context.empty() ? "" : ": ", on_one_line(message, 2 * longest_quote), " (",
                   std::to_string(code), ")"),
            {{"code", code}, {"serverMessage", message}, {"data", data}}) {}

std::int64_t RpcError::code() const { return details()["code"].as_int(); }
std::string RpcError::message() const { return from_json<std::string>(details()["serverMessage"]); }
Json RpcError::data() const { return details()["data"]; }

TimeoutError::TimeoutError(const std::string& message) : Error(ErrorKind::timeout, message) {}

CancelledError::CancelledError(const std::string& message, Json details)
    : Error(ErrorKind::cancelled, message, std::move(details)) {}

RefusedError::RefusedError(std::string_view reason) : CancelledError(std::string(reason), {{"refusal", reason}}) {}

std::string RefusedError::reason() const { return from_json<std::string>(details()["refusal"]); }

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
  ConnectionError changed = *this;
  internal::ErrorAccess::details(changed).set("delivery", parley::to_json(delivery));
  return changed;
}

ProtocolError::ProtocolError(const std::string& message, Json details)
    : Error(ErrorKind::protocol, message, std::move(details)) {}

LimitError::LimitError(std::string_view what, std::string_view limit, std::size_t value)
    : ProtocolError(concat(what, " passed the limit of ", std::to_string(value), " (limits.", limit, ")"),
                    {{"limit", limit}, {"value", value}}) {}

std::string LimitError::limit() const { return from_json<std::string>(details()["limit"]); }

AuthorizationError::AuthorizationError(const std::string& message, Json details)
    : Error(ErrorKind::authorization, message, std::move(details)) {}

std::optional<int> AuthorizationError::http_status() const {
  return from_json<std::optional<int>>(details()["httpStatus"]);
}

Strings AuthorizationError::scopes() const {
  const std::vector<std::string_view> words = internal::split(details()["scope"].string_or(""), " ");
  return {words.begin(), words.end()};
}

std::string AuthorizationError::code() const { return std::string(details()["error"].string_or("")); }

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
