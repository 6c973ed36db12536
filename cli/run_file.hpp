#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parley/call.hpp"

namespace parley::cli {

/// One step of a file for `parley run`.
struct Step {
  enum class Verb : std::uint8_t { call, read, prompt, request, require };

  std::string name{};
  Verb verb = Verb::call;
  std::string subject{};  ///< The tool, URI, prompt, method or capability.
  Json arguments{};
  std::optional<Duration> timeout{};
  Json expect{};  ///< Checked for form.
};

/// Reads the text of such a file. Throws a `UsageError` that names the step. No key is ignored, since a mistyped
/// expectation would always pass.
std::vector<Step> parse_run_file(std::string_view text);

/// What a step gave.
struct StepOutcome {
  Json result = nullptr;
  std::string text{};
  std::optional<Json> error{};  ///< In place of the others.
  std::string error_details{};  ///< For a person, when there is more to the error than its message.
};

/// A sentence for each expectation that is not met.
std::vector<std::string> unmet_expectations(const Json& expect, const StepOutcome& outcome);

}  // namespace parley::cli
