#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "parley/client.hpp"
#include "parley/waivers.hpp"

namespace parley {

/// A tool that `check` may call.
struct TrialCall {
  std::string tool{};
  Json arguments{};
};

struct Finding;

/// Options of `check`.
struct CheckOptions {
  std::optional<Revision> revision{};           ///< Check only this one.
  std::vector<TrialCall> calls{};               ///< Each is made once in all. No other tool is called.
  Duration timeout = std::chrono::seconds(10);  ///< For each request.
  std::stop_token stop{};                       ///< Ends the check with a `CancelledError`.
  /// For each connection. The check chooses the revision and handlers, and takes the diagnostics.
  ClientOptions client{};
  std::size_t max_items = 100;  ///< How many resources are read, and as many templates and prompts.
  /// Runs on each connection, to audit what `check` does not know. `check_extensions` is one, for skills and events.
  std::function<std::vector<Finding>(const Client&, const CheckOptions&)> audit_more{};
};

/// How much a finding matters. Worse ones compare greater.
enum class Severity : std::uint8_t {
  note,     ///< No fault of the server's under the protocol.
  warning,  ///< A fault that clients get past.
  error,    ///< It fails the check.
};
constexpr std::array<std::string_view, 3> names(Severity /*any*/) { return {"note", "warning", "error"}; }

/// One way in which a server is not what it says.
struct Finding {
  /// The name of a `DiagnosticKind`, or "served_but_not_declared", "unknown_method", "invalid_schema",
  /// "invalid_result", "request_failed", "model_api", "invalid_skill" or "not_tried".
  std::string rule{};
  std::string message{};
  Severity severity = Severity::error;
  /// The rule, with what it is about if that has a name, as in `invalid_result:prompts.greet`. A waiver names this.
  std::string id{};
  std::optional<std::string> accepted{};  ///< The reason, if a waiver lets it pass.

  friend bool operator==(const Finding&, const Finding&) = default;
  void fields(auto& field) {
    field("rule", rule);
    field("message", message);
    field("severity", severity);
    field("id", id);
    field("accepted", accepted);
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
  std::vector<CheckRun> runs{};         ///< The newest revision first.
  std::vector<Waiver> stale_waivers{};  ///< Those given to `accept` that match no finding.

  /// Lets the findings pass that these name.
  CheckReport& accept(const std::vector<Waiver>& waivers);
  /// The findings of all runs, each once, the worst first.
  [[nodiscard]] std::vector<Finding> findings() const;
  /// Whether every finding of this severity or worse is accepted.
  [[nodiscard]] bool passed(Severity failing = Severity::error) const;
  [[nodiscard]] Json json() const;
};

/// Finds out whether a server tells the truth about itself, with one connection after another. Blocks, and throws as
/// `connect` does if the first fails. Safe from any thread.
CheckReport check(const Endpoint& endpoint, const CheckOptions& options = {});

}  // namespace parley
