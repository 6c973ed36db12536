#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "parley/client.hpp"

namespace parley {

/// A tool that `check` may call.
struct TrialCall {
  std::string tool{};
  Json arguments{};
};

/// Options of `check`.
struct CheckOptions {
  std::optional<Revision> revision{};           ///< Check only this one.
  std::vector<TrialCall> calls{};               ///< Made once on each connection. No other tool is called.
  Duration timeout = std::chrono::seconds(10);  ///< For each request.
  std::stop_token stop{};                       ///< Ends the check with a `CancelledError`.
  /// For each connection. The check chooses the revision and handlers, and takes the diagnostics.
  ClientOptions client{};
};

/// One way in which a server is not what it says.
struct Finding {
  /// The name of a `DiagnosticKind`, or "served_but_not_declared", "unknown_method", "invalid_schema", "invalid_result"
  /// or "request_failed".
  std::string rule{};
  std::string message{};

  friend bool operator==(const Finding&, const Finding&) = default;
  void fields(auto& field) {
    field("rule", rule);
    field("message", message);
  }
};

/// One cell of the matrix: a revision, spoken by a client that declares nothing or everything.
struct CheckRun {
  Revision revision = latest_revision;
  bool declares_everything = false;
  std::optional<std::string> refusal{};  ///< Why the server does not accept this revision. That is no fault.
  Json capabilities{};
  std::size_t tools = 0;
  std::size_t resources = 0;
  std::size_t prompts = 0;
  std::vector<Finding> findings{};
};

/// What `check` found. A plain value.
struct CheckReport {
  std::vector<CheckRun> runs{};  ///< The newest revision first.

  /// The findings of all runs, each once.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] bool passed() const { return findings().empty(); }
  [[nodiscard]] Json json() const;
};

/// Finds out whether a server tells the truth about itself, with one connection after another. Blocks, and throws as
/// `connect` does if the first fails. Safe from any thread.
CheckReport check(const Endpoint& endpoint, const CheckOptions& options = {});

}  // namespace parley
