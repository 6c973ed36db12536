#include <algorithm>
#include <deque>
#include <future>

#include "client/base/on_exit.hpp"
#include "toolkit/run/load_report.hpp"
#include "toolkit/run/player.hpp"

namespace parley::internal::run {
namespace {

/// Each takes a thread, and perhaps a server process.
constexpr std::size_t most_concurrent_runs = 1000;

bool needs_own_connection(const Step& step) { return !step.answers.empty() || !step.notifications.empty(); }

/// What the threads of a load test share.
class Load {
 public:
  Load(const Setup& setup, std::size_t repeat) : setup_(setup), repeat_(repeat), options_(setup.options) {
    options_.stop = stop_.get_token();
    options_.on_progress = nullptr;
    for (const Step& step : setup.plan.steps) steps_.push_back({setup.endpoint.secrets.redact(step.name)});
  }

  /// Takes one run after another, until there are none left or the server is gone.
  void work(Connection& connection) {
    Player player(setup_, connection, options_);
    for (std::size_t repeat = 0; !player.ended() && (repeat = ++started_) <= repeat_;) {
      player.start(repeat);
      for (std::size_t index = 0; index < steps_.size(); ++index) count(index, player.play(setup_.plan.steps[index]));
    }
  }

  void stop() { stop_.request_stop(); }

  /// Once no thread works any more.
  std::vector<StepLoad> finish() {
    for (StepLoad& step : steps_) {
      step.skipped = repeat_ - step.passed - step.failed;
      std::ranges::sort(step.seconds);
    }
    return std::move(steps_);
  }

 private:
  void count(std::size_t index, const StepReport& report) {
    if (report.status == StepReport::Status::skipped) return;
    const std::lock_guard lock(mutex_);
    StepLoad& step = steps_[index];
    step.seconds.push_back(report.seconds);
    if (report.status == StepReport::Status::passed) {
      ++step.passed;
    } else if (++step.failed == 1) {
      step.first_failure = redacted(report, setup_);
    }
  }

  const Setup& setup_;
  const std::size_t repeat_;
  RunOptions options_;
  std::stop_source stop_;
  std::atomic<std::size_t> started_ = 0;
  std::mutex mutex_;
  std::vector<StepLoad> steps_;
};

}  // namespace
}  // namespace parley::internal::run

parley::LoadReport parley::load_test(const Endpoint& endpoint, const Scenario& scenario, const LoadOptions& load,
                                     const RunOptions& options) {
  using namespace internal::run;
  if (load.repeat == 0 || load.concurrency == 0 || load.concurrency > most_concurrent_runs)
    throw UsageError("a load test needs at least one run, and from 1 to 1000 of them at once");
  const Setup setup(endpoint, scenario, options);
  const std::size_t threads = std::min(load.concurrency, load.repeat);
  std::deque<Connection> connections;
  connections.emplace_back(setup);
  if (options.on_connected) options.on_connected(connections.front().client());
  if (std::ranges::any_of(setup.plan.steps, needs_own_connection))
    while (connections.size() < threads) connections.emplace_back(setup);

  Load shared(setup, load.repeat);
  const auto stop = [&] { shared.stop(); };
  const std::stop_callback on_stop(options.stop, stop);
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::future<void>> workers;
  // If one throws, the others are stopped before their futures wait for them.
  const internal::OnExit stop_the_rest(stop);
  for (std::size_t index = 0; index < threads; ++index)
    workers.push_back(
        std::async(std::launch::async, &Load::work, &shared, std::ref(connections[index % connections.size()])));
  for (std::future<void>& worker : workers) worker.get();

  LoadReport report{.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  report.steps = shared.finish();
  report.breaches = breaches_of(report, load.thresholds);
  return report;
}
