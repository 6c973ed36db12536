#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "parley/client.hpp"

// Run files: steps with expectations, as a test or as a load. docs/scenarios.md has the format.
namespace parley {

namespace internal::run {
struct Plan;
}

/// A run file of format 1 or 2, checked for form. It is immutable and cheap to copy, and any number of threads may use
/// one.
class Scenario {
 public:
  /// Throws a `UsageError` that names the step. No key is ignored, since a mistyped expectation would always pass.
  explicit Scenario(Json file);
  /// Reads the text, which may have comments, trailing commas and a byte order mark.
  static Scenario parse(std::string_view text);
  /// The same, with a file. Both throw a `UsageError` that names it, and a `save` that fails leaves the old file.
  static Scenario load(const std::string& path);
  void save(const std::string& path) const;

  /// The file as it was given, without its comments.
  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string dump() const;

  /// How format 2 spells a value whose strings are to be sent as they are: `${` becomes `$${`.
  static Json literal(const Json& value);

 private:
  friend struct internal::run::Plan;
  std::shared_ptr<const internal::run::Plan> plan_;
};

/// How one step went. A plain value. It holds no value of `${env:NAME}`, and unless it passed no secret of the
/// endpoint.
struct StepReport {
  enum class Status : std::uint8_t { passed, failed, skipped };

  std::string name{};
  Status status = Status::passed;
  std::vector<std::string> failures{};  ///< A sentence for each expectation that was not met.
  std::string skipped_because{};
  Json result = nullptr;        ///< For `together`, an array of each call's result or error.
  std::optional<Json> error{};  ///< In place of the result, as `Error::to_json` gives it.
  std::string stderr_text{};    ///< For a failure: the end of what the server wrote during this step.
  std::size_t attempts = 0;
  double seconds = 0;

  /// Whether it failed because the server crashed, or could not be reached.
  [[nodiscard]] bool lost_server() const {
    return status == Status::failed && error && (*error)["kind"] == "connection";
  }
  [[nodiscard]] Json json() const;
};

/// Options of `run` and `load_test`.
struct RunOptions {
  /// For each connection. Its handlers answer what the file does not.
  ClientOptions client{};
  /// Check a call's arguments and result against the tool's definition, unless its step says otherwise.
  bool check = true;
  std::stop_token stop{};  ///< Ends the run with a `CancelledError`.
  /// Looks up `${env:NAME}`, before anything starts. The default is the process's environment.
  std::function<std::optional<std::string>(const std::string& name)> environment{};
  /// Runs on the caller's thread, once the first connection has been made. The client lasts for the run.
  std::function<void(const Client&)> on_connected{};
  /// These two are for `run` only. The first runs on the caller's thread after each step, the second as a callback.
  std::function<void(const StepReport&)> on_step{};
  std::function<void(const Progress&)> on_progress{};
};

/// What `run` found. A plain value.
struct RunReport {
  std::vector<StepReport> steps{};

  [[nodiscard]] std::size_t count(StepReport::Status status) const;
  [[nodiscard]] bool passed() const { return count(StepReport::Status::passed) == steps.size(); }
};

/// Connects, and makes the steps in order. A step that fails is reported, not thrown. The values of `${env:NAME}` join
/// the endpoint's secrets. Blocks, and throws as `connect` does, or a `UsageError` for a variable that is not set. Safe
/// from any thread.
RunReport run(const Endpoint& endpoint, const Scenario& scenario, const RunOptions& options = {});

/// A bound on what a load test measures.
struct Threshold {
  enum class Measure : std::uint8_t {
    latency,  ///< Each step takes at most `limit` seconds at this `percentile`.
    failed,   ///< At most this share of the steps, from 0 to 1, fails or is skipped.
    rate,     ///< At least this many steps are made in a second.
  };
  Measure measure = Measure::failed;
  double limit = 0;
  double percentile = 100;

  /// Reads `p95=200ms`, `max=2s`, `failed=1%` or `rate=500`. Throws `UsageError`.
  static Threshold parse(std::string_view text);
};

/// How hard `load_test` works, and what it demands.
struct LoadOptions {
  std::size_t repeat = 1;       ///< How many times the whole scenario is run.
  std::size_t concurrency = 1;  ///< How many of those runs are under way at once, each on a thread. At most 1,000.
  /// Unless one of them is for `failed`, no step may fail.
  std::vector<Threshold> thresholds{};
};

/// What one step of the file did under load. A plain value.
struct StepLoad {
  std::string name{};
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::vector<double> seconds{};  ///< How long it took each time that it was made, shortest first.
  std::optional<StepReport> first_failure{};

  /// The time within which this many percent were done, by nearest rank. Zero if the step was never made.
  [[nodiscard]] double percentile(double percent) const;
};

/// What `load_test` measured. A plain value.
struct LoadReport {
  std::vector<StepLoad> steps{};
  double seconds = 0;                   ///< From the first step to the last, without connecting.
  std::vector<std::string> breaches{};  ///< A sentence for each threshold that was not kept.

  /// Steps made in a second, whether or not they passed.
  [[nodiscard]] double rate() const;
  [[nodiscard]] bool passed() const { return breaches.empty(); }
  [[nodiscard]] Json json() const;
};

/// Runs a scenario many times, each with variables of its own. The runs share one connection, unless the scenario has
/// answers or expects notifications, which could not be told apart there: then each thread has its own. Blocks and
/// throws as `run` does.
LoadReport load_test(const Endpoint& endpoint, const Scenario& scenario, const LoadOptions& load,
                     const RunOptions& options = {});

}  // namespace parley
