#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "parley/json.hpp"
#include "parley/revision.hpp"

// Errors are values: they own what they hold, and any thread may read or copy them. Views that their accessors return
// last as long as the error.
namespace parley {

/// What went wrong. Each kind has a class below.
enum class ErrorKind : std::uint8_t {
  capability,
  version,
  rpc,
  timeout,
  cancelled,
  connection,
  protocol,
  authorization,
  validation,
  usage
};
/// The enumerator's name. The text is static.
std::string_view to_string(ErrorKind kind) noexcept;

namespace internal {
struct ErrorAccess;
}

/// The base of everything that Parley throws. `what()` is one short line, fit for a log or a model. A message that had
/// to be shortened for that is kept whole in `to_json()`, as `fullMessage`.
class Error : public std::runtime_error {
 public:
  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  /// An object with `kind`, `message` and the details of the derived class.
  [[nodiscard]] Json to_json() const;
  /// The id of the server's task, if the call had become one. The task may still be running.
  [[nodiscard]] std::optional<std::string> task_id() const;
  /// The `ClientOptions::name` of the client that it came from, which also leads `what()`. Empty if that has none.
  [[nodiscard]] std::string server_name() const;

 protected:
  Error(ErrorKind kind, const std::string& message, Json details = {});
  [[nodiscard]] const Json& details() const noexcept { return details_; }

 private:
  friend struct internal::ErrorAccess;
  ErrorKind kind_;
  Json details_;
};

/// A copy of an error, of the same class, whose `to_json()` has one more member: "taskId" is what `task_id()` reads.
/// Anything but a `parley::Error` is returned as it is.
std::exception_ptr with_detail(std::exception_ptr error, std::string_view key, Json value);

/// A copy of an error that says which server it came from, unless it does already or the name is empty.
std::exception_ptr with_server_name(std::exception_ptr error, std::string_view name);

/// The server did not declare what a method or `require` needs. Nothing was sent.
class CapabilityError : public Error {
 public:
  /// An empty `missing` means that the revision has no such method.
  CapabilityError(const std::vector<std::string>& missing, std::string_view method, std::string_view server,
                  Revision revision, const Json& declared);

  /// The first missing path, such as "resources.subscribe". Empty when the revision lacks the method altogether.
  [[nodiscard]] std::string capability() const;
  /// Every missing path.
  [[nodiscard]] std::vector<std::string> missing() const;
  /// The method that needed it. Empty for `require`.
  [[nodiscard]] std::string method() const;
  /// The server's name.
  [[nodiscard]] std::string server() const;
  [[nodiscard]] Revision revision() const noexcept { return revision_; }
  /// The capabilities that the server did declare.
  [[nodiscard]] Json declared() const;

 protected:
  CapabilityError(const std::string& message, const std::vector<std::string>& missing, std::string_view method,
                  std::string_view server, Revision revision, const Json& declared, const Json& more_details);

 private:
  Revision revision_;
};

/// The server lacks a tool, prompt or template of a generated proxy, or has changed it in a breaking way. The call was
/// not sent. `missing()` has the paths of the changes, such as "tools.search.input.query".
class ContractError : public CapabilityError {
 public:
  /// `changes` is an array of `parley::Change`.
  ContractError(const Json& changes, std::string_view method, std::string_view server, Revision revision,
                const Json& declared);
  /// The breaking changes, which `from_json<std::vector<Change>>` reads.
  [[nodiscard]] Json changes() const;
};

/// Client and server share no revision.
class VersionError : public Error {
 public:
  VersionError(const std::vector<std::string>& client, const std::vector<std::string>& server);
  [[nodiscard]] std::vector<std::string> client_revisions() const;
  [[nodiscard]] std::vector<std::string> server_revisions() const;
};

/// Error codes that JSON-RPC and MCP define.
namespace rpc_code {
inline constexpr std::int64_t parse_error = -32700;
inline constexpr std::int64_t invalid_request = -32600;
inline constexpr std::int64_t method_not_found = -32601;
inline constexpr std::int64_t invalid_params = -32602;
inline constexpr std::int64_t internal_error = -32603;
inline constexpr std::int64_t header_mismatch = -32020;
inline constexpr std::int64_t missing_client_capability = -32021;
inline constexpr std::int64_t unsupported_revision = -32022;
}  // namespace rpc_code

/// The server answered with a JSON-RPC error. A handler may throw one to answer with that error.
class RpcError : public Error {
 public:
  /// `context` goes in front of the message in `what()`.
  RpcError(std::int64_t code, std::string_view message, const Json& data = nullptr, std::string_view context = {});
  [[nodiscard]] std::int64_t code() const;
  /// The server's own words.
  [[nodiscard]] std::string message() const;
  /// Null when the server sent none.
  [[nodiscard]] Json data() const;
};

/// A time limit ran out. The server was told to stop, but may have done the work.
class TimeoutError : public Error {
 public:
  explicit TimeoutError(const std::string& message);
};

/// The caller cancelled, or the server cancelled a task.
class CancelledError : public Error {
 public:
  explicit CancelledError(const std::string& message, Json details = {});
};

/// The application's approval or interceptor said no, and nothing was sent.
class RefusedError : public CancelledError {
 public:
  /// The reason is written for whoever asked for the call, which may be a model.
  explicit RefusedError(std::string_view reason);
  [[nodiscard]] std::string reason() const;
};

/// Whether a request that failed can have run.
enum class Delivery : std::uint8_t { not_sent, outcome_unknown };

/// What a transport knows about a failure.
struct ConnectionFacts {
  Delivery delivery = Delivery::outcome_unknown;
  std::optional<int> exit_code{};
  std::optional<int> signal{};  ///< The signal that ended the process.
  std::string stderr_tail{};
  std::optional<int> http_status{};
  std::string http_body{};  ///< Its start, when it is long.
  std::optional<std::chrono::seconds> retry_after{};
  std::string search_path{};  ///< The PATH in which a program was not found.
};

/// The server could not be reached, the connection was lost, or the client is closed.
class ConnectionError : public Error {
 public:
  /// `what()` is the cause, with the start of an HTTP body that is not a web page. The rest is in `facts()`.
  explicit ConnectionError(std::string_view cause, const ConnectionFacts& facts = {});
  [[nodiscard]] std::string cause() const;
  [[nodiscard]] ConnectionFacts facts() const;
  [[nodiscard]] Delivery delivery() const;
  /// The same failure, as it applies to a request with this fate.
  [[nodiscard]] ConnectionError with(Delivery delivery) const;
};

/// The server broke the protocol. In strict mode, diagnostics are thrown as this.
class ProtocolError : public Error {
 public:
  explicit ProtocolError(const std::string& message, Json details = {});
};

/// One of `Limits` was passed.
class LimitError : public ProtocolError {
 public:
  /// `limit` names the member of `Limits`, and `what` says what passed it.
  LimitError(std::string_view what, std::string_view limit, std::size_t value);
  [[nodiscard]] std::string limit() const;
};

/// The server or its authorization server refused the credentials, or there are none.
class AuthorizationError : public Error {
 public:
  explicit AuthorizationError(const std::string& message, Json details = {});
  /// The status of the refusal. Absent when the failure was no HTTP response.
  [[nodiscard]] std::optional<int> http_status() const;
  /// The scopes that the server wants, if it said.
  [[nodiscard]] std::vector<std::string> scopes() const;
  /// OAuth's code, such as "insufficient_scope" or "login_required". Empty if there is none.
  [[nodiscard]] std::string code() const;
};

/// One place where a value does not have the shape that it should.
struct Violation {
  std::string pointer;  ///< A JSON Pointer. Empty for the whole value.
  std::string message;
  friend bool operator==(const Violation&, const Violation&) = default;
};

/// A value does not match a schema or a C++ type.
class ValidationError : public Error {
 public:
  /// `subject` leads the message. `result` is the tool result at fault, when the server broke its own schema.
  ValidationError(std::string_view subject, const std::vector<Violation>& violations,
                  const std::optional<Json>& result = std::nullopt);
  [[nodiscard]] std::vector<Violation> violations() const;
  /// The whole result, which `from_json<ToolResult>` reads. Absent when the fault is in the caller's value.
  [[nodiscard]] std::optional<Json> result() const;
};

/// The caller asked for something that cannot be done: a bad URL, header, template or file, or a misused call.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message, Json details = {});
};

/// Text is not JSON.
class ParseError : public UsageError {
 public:
  ParseError(std::string_view cause, std::size_t line, std::size_t column);
  /// Both count from 1.
  [[nodiscard]] std::size_t line() const;
  [[nodiscard]] std::size_t column() const;
};

}  // namespace parley
