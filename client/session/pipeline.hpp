#pragma once

#include <optional>
#include <utility>

#include "client/session/inputs.hpp"
#include "client/session/session.hpp"

// The way of every call: gate, cache, encode, send, further input, and back to its facade to be decoded.
namespace parley::internal {

/// From any thread: passes the gate or throws, and then runs `body(operation, arguments...)` as a call.
template <class T, class... Parameters, class... Arguments>
Call<T> start(const std::shared_ptr<Session>& session, Action action, CallOptions&& options,
              Async<T> (*body)(Operation&, Parameters...), Arguments&&... arguments) {
  const std::string_view label = session->gate().admit(action).name;
  return Call<T>(
      launch(session, label, std::move(options), Operation::Role::call, body, std::forward<Arguments>(arguments)...));
}

/// What a request needs beyond its method and parameters.
struct RequestDetails {
  // With a constructor, because g++ 12 mishandles an aggregate in a `co_await` expression.
  RequestDetails() noexcept {}     // NOLINT(modernize-use-equals-default)
  const Method* custom = nullptr;  ///< Stands in for the table's row.
  const ToolCall* call = nullptr;  ///< Goes in front of the parameters.
  ToolDefinition* tool = nullptr;  ///< Its arguments may be mirrored into headers.
  bool fresh = false;              ///< The cache may not answer.
  bool* from_cache = nullptr;      ///< Set to true when it does.
  /// Awaited before the request is sent to a server that has been connected again. It may throw.
  const std::function<Async<>()>* before_resend = nullptr;
};

/// Does an action and returns its result: from the cache, or after as many requests as it takes to get past lost
/// connections, expired sessions and rounds of input.
Async<Json> perform(Operation& operation, Action action, Json params, RequestDetails details = {});

/// A stream stays open for as long as the client listens.
enum class ReplyForm : std::uint8_t { single, stream };

/// Sends one request into `exchange`, or throws. The session must be connected.
void send_request(Operation& operation, const Method& method, const Json& params, const RequestDetails& details,
                  std::optional<Exchange>& exchange, Job on_end, ReplyForm form = ReplyForm::single);

/// Throws `UsageError` for a tool that the endpoint shuts out.
void require_allowed(const Session& session, std::string_view tool);

/// Throws once a call has been asked for input too often.
void count_input_round(const Operation& operation, std::size_t& rounds);

/// The body of a call that is one action and its decoded result.
template <class T>
Async<T> fetch(Operation& operation, Action action, Json params) {
  Async<Json> performing = perform(operation, action, std::move(params));
  [[maybe_unused]] const Json result = co_await performing;  // NOLINT(*-use-after-move)
  if constexpr (!std::is_void_v<T>) co_return operation.decode<T>(result);
}

template <class T>
Call<T> start_fetch(const std::shared_ptr<Session>& session, Action action, Json params, CallOptions&& options) {
  return start(session, action, std::move(options), fetch<T>, action, std::move(params));
}

}  // namespace parley::internal
