// Holds the call of a generated proxy to the definition that the server lists now.
#pragma once

#include <cstdint>

#include "client/session/pipeline.hpp"
#include "parley/definition_check.hpp"

namespace parley::internal {

/// How often the list that defines what `action` asks for has changed.
std::uint64_t list_updates(Session& session, Action action);

/// Whether the call has a `CallOptions::check_definition` for requests of this kind, which the present list has yet
/// to pass.
inline bool needs_definition_check(const Operation& operation, Action action) {
  const auto& check = operation.options().check_definition;
  return check && check->action() == action && check->passed != list_updates(operation.session(), action);
}

/// Runs that check, after a listing if the definitions are not known.
Async<> check_definition(Operation& operation);

}  // namespace parley::internal
