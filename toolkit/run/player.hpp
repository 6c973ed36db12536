#pragma once

#include "toolkit/run/connection.hpp"

namespace parley::internal::run {

/// Makes the steps of a scenario one after another, and deals with retries and crashes. For one thread. Its arguments
/// must outlive it.
class Player {
 public:
  Player(const Setup& setup, Connection& connection, const RunOptions& options)
      : setup_(setup), connection_(connection), options_(options), variables_(setup.variables) {}

  /// Begins a run, with nothing captured.
  void start(std::size_t repeat);
  /// Makes or skips a step. Its report is not redacted yet. Throws `CancelledError` once the run is stopped.
  StepReport play(const Step& step);
  /// Whether the server is gone for good, so that every further step is skipped.
  [[nodiscard]] bool ended() const noexcept { return ended_because_.has_value(); }

 private:
  [[nodiscard]] std::optional<std::string> reason_to_skip(const Step& step) const;
  StepReport until_passed(const Step& step);
  [[nodiscard]] bool crashed(const StepReport& report) const;
  void restart_if_due();
  void after_crash(const StepReport& report, std::size_t restarts);

  const Setup& setup_;
  Connection& connection_;
  const RunOptions& options_;
  Variables variables_;
  std::optional<std::string> ended_because_;
  std::optional<std::size_t> restart_due_;  ///< The count of restarts before the crash that calls for one.
};

/// The report as it may be shown.
StepReport redacted(StepReport report, const Setup& setup);

}  // namespace parley::internal::run
