#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "parley/client.hpp"
#include "parley/scenario.hpp"

namespace parley {

/// How a tool failed.
enum class FuzzFault : std::uint8_t {
  crash,             ///< The server was lost.
  hang,              ///< No answer and no progress came in time.
  internal_error,    ///< Error -32603, HTTP 5xx, or an exception that the tool's framework caught.
  invalid_result,    ///< The result breaks the tool's output schema, or the protocol.
  accepted_invalid,  ///< Arguments that the input schema forbids were not refused.
};
constexpr std::array<std::string_view, 5> names(FuzzFault /*any*/) {
  return {"crash", "hang", "internal_error", "invalid_result", "accepted_invalid"};
}

/// One call that `fuzz` made.
struct FuzzCall {
  std::string tool{};
  Json arguments{};

  void fields(auto& field) {
    field("tool", tool);
    field("arguments", arguments);
  }
};

/// One bug, with the smallest input that was found to show it. A plain value, with no secret of the endpoint.
struct FuzzFinding {
  std::string tool{};
  FuzzFault kind = FuzzFault::crash;
  std::string message{};
  Json arguments{};
  std::vector<Json> at_once{};     ///< The arguments of other calls to the tool that must be under way too.
  std::vector<FuzzCall> before{};  ///< Calls that must come first.
  std::string stderr_text{};       ///< The end of what the server wrote during the call.
  bool reproduced = false;         ///< It happened again after a restart. False too if no time was left to try.
  Duration timeout{};              ///< What the call was allowed.
};

/// What `fuzz` did with one of the server's tools. A plain value.
struct FuzzedTool {
  std::string name{};
  std::string skipped_because{};  ///< Empty for a tool that was called.
  std::size_t calls = 0;
  std::size_t successes = 0;  ///< With none, the inputs may never have got past the tool's own checks.
  bool cut_short = false;     ///< Inputs were left, because time ran out or the server was lost too often.
};

/// Options of `fuzz`.
struct FuzzOptions {
  std::uint64_t seed = 1;
  /// Call just these, whatever they may change or delete. Otherwise every tool that declares itself read-only.
  std::vector<std::string> tools{};
  Duration timeout = std::chrono::seconds(2);  ///< A call that takes longer, with no progress, is a hang.
  /// No call starts after this long. The default is 5 s for each tool, and at least 50 s.
  std::optional<Duration> time_limit{};
  std::size_t random_inputs = 100;  ///< For each tool, beside its edge cases and near misses.
  ClientOptions client{};
  std::stop_token stop{};  ///< Ends the run with a `CancelledError`.
  /// Runs on the caller's thread, before each tool's turn and each finding's shrinking.
  std::function<void(const Progress&)> on_progress{};
};

/// What `fuzz` found. A plain value.
struct FuzzReport {
  std::uint64_t seed = 0;
  std::vector<FuzzedTool> tools{};
  std::vector<FuzzFinding> findings{};

  [[nodiscard]] bool passed() const { return findings.empty(); }
  [[nodiscard]] Json json() const;
  /// A run file with a step for each finding, which fails until that bug is fixed. Throws `UsageError` if there is
  /// none.
  [[nodiscard]] Scenario scenario() const;
};

/// Calls a server's tools with inputs made from their schemas, and restarts it when it is lost. Blocks, and throws as
/// `connect` does, or a `UsageError` if a named tool is unknown or no tool can be called. Safe from any thread.
FuzzReport fuzz(const Endpoint& endpoint, const FuzzOptions& options = {});

}  // namespace parley
