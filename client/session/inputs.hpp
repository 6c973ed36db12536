#pragma once

#include <string>

#include "client/runtime/async.hpp"
#include "parley/options.hpp"
#include "parley/revision.hpp"

// The application's handlers, which serve a legacy server's requests and a modern server's `inputRequests` alike.
namespace parley::internal {

class Observers;
class Operation;

/// The capabilities that its handlers and extensions amount to, as a revision spells them.
Json declared_capabilities(const ClientOptions& options, Revision revision);

/// Why these capabilities do not cover a request, as the error to answer with. Nothing if they do.
std::optional<RpcError> undeclared_input(const Json& declared, std::string_view method, const Json& params);

/// Runs the handler of a request that is declared, and waits for its answer. Throws `RpcError` or `TimeoutError`.
/// `on_started` runs when the handler begins. Cancelling this stops the handler's token.
Async<Json> answer_input(Observers& observers, Revision revision, std::string method, Json params, Job on_started);

/// Answers a map of requests, one after another, and stops the call's clocks while each handler works.
Async<Json> answer_inputs(Operation& operation, Json requests);

}  // namespace parley::internal
