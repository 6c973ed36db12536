#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "parley/scenario.hpp"

// A run file, as the reader leaves it.
namespace parley::internal::run {

enum class Format : std::uint8_t { one = 1, two };

/// Where a variable's value is in a step's result.
struct Capture {
  std::string variable{};
  std::optional<std::string> pointer{};  ///< Absent for the result's text.
  std::optional<std::string> pattern{};  ///< Narrows it to the first group, or else the whole match.
};

struct Retry {
  Duration limit{};
  Duration interval{};
};

struct Step {
  enum class Verb : std::uint8_t { call, read, prompt, request, require, together };

  std::string name{};
  Verb verb = Verb::call;
  std::string subject{};  ///< The tool, URI, prompt, method or capability.
  Json arguments{};
  std::optional<Duration> timeout{};
  Json expect{};
  Json notifications = Json::array();  ///< Taken out of `expect`.
  std::vector<Capture> captures{};
  Json answers = Json::array();
  std::optional<Retry> retry{};
  std::optional<bool> check_arguments{};
  std::optional<bool> check_result{};
  std::vector<Step> together{};
  std::set<std::string> needs{};  ///< The variables that it uses.
};

/// The requests of a step: those of `together`, or else the step itself.
inline std::span<const Step> parts_of(const Step& step) {
  return step.together.empty() ? std::span(&step, 1) : std::span(step.together);
}

enum class OnCrash : std::uint8_t { skip, restart };

struct Plan {
  Json file{};
  Format format = Format::one;
  std::vector<Step> steps{};
  std::optional<std::vector<std::string>> roots{};
  OnCrash on_crash = OnCrash::skip;
  std::set<std::string> environment{};  ///< Each NAME of a `${env:NAME}`.

  /// It lasts as long as the scenario.
  static const Plan& of(const Scenario& scenario) { return *scenario.plan_; }
};

/// Throws a `UsageError` that names the step.
Plan read_plan(Json file);

}  // namespace parley::internal::run
