#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client/json/write.hpp"
#include "parley/meta_keys.hpp"
#include "parley/transport.hpp"

// JSON-RPC messages as text. The writers throw `ValidationError` for NaN, infinity or invalid UTF-8.
namespace parley::internal {

/// The `_meta` members that every request of a connection carries, written out once.
class RequestMeta {
 public:
  RequestMeta() = default;
  explicit RequestMeta(Json members);

  /// These with a caller's members. They can replace the log level, but not what the client says about itself.
  [[nodiscard]] RequestMeta with(const Json& more) const;
  [[nodiscard]] const Json& members() const noexcept { return members_; }
  /// The members, without braces, each followed by a comma.
  [[nodiscard]] std::string_view text() const noexcept { return text_; }

 private:
  Json members_;
  std::string text_;
};

/// The first two parameters of `tools/call`. They are kept apart, so that no object is built only to be written out.
struct ToolCall {
  std::string name;
  Json arguments;
};

/// All of a request's parameters as one object, for whoever must see them so. `call` may be null.
Json joined_params(const ToolCall* call, const Json& params);

/// A request, less its id. It refers to its parts, which must outlast it.
struct Request {
  std::string_view method;
  const Json& params;  ///< An object without `_meta`.
  const RequestMeta& meta;
  std::optional<Revision> revision{};
  std::optional<std::int64_t> progress_token{};
  std::span<const Header> headers{};
  bool repeatable = false;
  bool streams = false;
  const ToolCall* call = nullptr;  ///< Written in front of `params`.
};

void write_request(JsonWriter& out, RequestId id, const Request& request);
/// Any other message: `body` holds every member but `jsonrpc`.
void write_message(JsonWriter& out, const Json& body);

/// The members of a message, each found once. They point into it, and are null where it lacks them.
struct Envelope {
  const Json* id = nullptr;
  const Json* method = nullptr;  ///< Only a string.
  const Json* result = nullptr;
  const Json* error = nullptr;  ///< Never the value null.
  bool has_version = false;
};

Envelope read_envelope(const Json& message) noexcept;

/// The id of one of our requests, even if the server echoed it as a string.
std::optional<RequestId> own_request_id(const Json& id) noexcept;

/// The error that an `error` member stands for, however malformed.
RpcError to_rpc_error(const Json& error, std::string_view context);

}  // namespace parley::internal
