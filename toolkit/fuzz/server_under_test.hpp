#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "parley/fuzz.hpp"
#include "toolkit/fuzz/verdicts.hpp"
#include "toolkit/run/stderr_log.hpp"

namespace parley::internal::fuzz {

/// Calls to one tool that are sent at once. Usually there is one.
struct Trial {
  std::string tool{};
  std::vector<Json> inputs{};
  std::optional<Violation> violation{};  ///< How the input breaks the tool's schema, for a near miss.
  Duration timeout{};
  std::vector<FuzzCall> before{};  ///< Made first, one at a time, on a server that has just started.
};

struct TrialOutcome {
  std::optional<Failure> failure{};
  bool succeeded = false;  ///< Every call gave a result that is no error.
  std::string stderr_text{};
};

/// The server is gone and could not be started again, as is usual over HTTP.
struct ServerGone {};

/// The connection to the server that is being fuzzed. Each method throws `CancelledError` once the run is stopped.
class ServerUnderTest {
 public:
  /// Connects and lists the tools, or throws. `options` must outlive this object.
  ServerUnderTest(const Endpoint& endpoint, const FuzzOptions& options);

  [[nodiscard]] const std::vector<Tool>& tools() const noexcept { return tools_; }
  /// The calls since the server last started, or the latest of them, up to the last trial.
  [[nodiscard]] std::vector<FuzzCall> history() const;

  [[nodiscard]] bool needs_restart() const noexcept { return restart_due_; }
  /// Has the server restarted before its next call, unless it has had none yet.
  void discard() noexcept { restart_due_ = !history_.empty(); }
  /// Restarts the server if it crashed, hung or was discarded. Throws `ServerGone`.
  void make_ready();
  /// Throws `ServerGone`.
  TrialOutcome attempt(const Trial& trial);

 private:
  TrialOutcome send(const Trial& trial);

  const FuzzOptions& options_;
  std::shared_ptr<run::StderrLog> stderr_log_ = std::make_shared<run::StderrLog>();
  Client client_;
  std::vector<Tool> tools_;
  std::vector<FuzzCall> history_;
  std::size_t calls_before_trial_ = 0;  ///< How much of `history_` came before the last trial.
  bool restart_due_ = false;
};

}  // namespace parley::internal::fuzz
