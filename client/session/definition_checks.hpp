// Holds the call of a generated proxy to the definition that the server lists now.
#pragma once

#include "client/session/pipeline.hpp"

namespace parley::internal {

/// Whether the call has a `CallOptions::check_definition` for requests of this kind, which the present list has yet
/// to pass.
bool needs_definition_check(const Operation& operation, Action action);

/// Runs that check, after a listing if the definitions are not known.
Async<> check_definition(Operation& operation);

}  // namespace parley::internal
