// What counts as a fault, both while fuzzing and in the run file that is saved.
#pragma once

#include <optional>
#include <string>

#include "parley/fuzz.hpp"

namespace parley::internal::fuzz {

struct Failure {
  FuzzFault kind = FuzzFault::crash;
  std::string message{};
  std::string signature{};  ///< The same for two failures of one tool that are likely to be one bug.
};

/// `violation` is how the arguments break the input schema, if they do.
std::optional<Failure> failure_in(const ToolResult& result, const std::optional<Violation>& violation);
/// `connected` says whether the connection outlived the error.
std::optional<Failure> failure_in(const Error& error, const std::optional<Violation>& violation, bool connected);

/// A step's `expect` that a call with this kind of fault fails, and that a sound answer meets.
Json expectation_against(FuzzFault kind);

}  // namespace parley::internal::fuzz
