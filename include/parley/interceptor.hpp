#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "parley/transport.hpp"

namespace parley {

/// A request that is about to be sent. It lasts until the interceptor returns.
struct InterceptedRequest {
  std::string_view server;  ///< `ClientOptions::name`.
  const Endpoint& endpoint;
  Revision revision;
  std::string_view method;
  const Json& params;
  const Json& tag;                       ///< `CallOptions::tag`.
  const std::shared_ptr<void>& context;  ///< What `Interceptor::capture` returned for its call, or null.

  /// These start as the call's own, and are sent as the interceptor leaves them. Headers go only over HTTP.
  Json meta;
  Headers headers;
};

/// How a request ended. It lasts until the callback returns.
struct RequestOutcome {
  RequestId id;              ///< Zero if it never got one.
  const Json& result;        ///< Null unless it succeeded.
  std::exception_ptr error;  ///< A `CancelledError` if its call stopped waiting, for whatever reason.
};

/// Sees every request that a client sends: negotiation, each page, each retry and each poll of a task.
struct Interceptor {
  using OnOutcome = std::function<void(const RequestOutcome&)>;

  /// May change the request, or refuse it by throwing, which fails its call. What it returns, unless empty, runs
  /// exactly once. Both run on the connection's loop, so they must not block; different clients may run them at once.
  std::function<OnOutcome(InterceptedRequest&)> on_request{};
  /// Runs on the caller's thread as a call starts, to keep what only that thread knows, such as the active span.
  std::function<std::shared_ptr<void>()> capture{};
};

}  // namespace parley
