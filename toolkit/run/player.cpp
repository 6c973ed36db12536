#include "toolkit/run/player.hpp"

#include <algorithm>
#include <condition_variable>

#include "client/base/text.hpp"
#include "toolkit/run/attempt.hpp"
#include "toolkit/run/form.hpp"

namespace parley::internal::run {
namespace {

using Status = StepReport::Status;
using SteadyClock = std::chrono::steady_clock;

void pause_for(SteadyClock::duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace

void Player::start(std::size_t repeat) {
  variables_ = setup_.variables;
  variables_.set(std::string(repeat_variable), repeat);
}

std::optional<std::string> Player::reason_to_skip(const Step& step) const {
  if (ended_because_) return ended_because_;
  for (const std::string& name : step.needs)
    if (!variables_.has(name)) return concat("${", name, "} was not captured");
  return std::nullopt;
}

bool Player::crashed(const StepReport& report) const {
  const Client& client = connection_.client();
  // Format 1 goes on for as long as the client can.
  if (setup_.plan.format == Format::one) return !client.recoverable();
  // Over HTTP no connection is lost, but a server that gives no status at all is gone.
  return !client.connected() ||
         (report.error && (*report.error)["kind"] == "connection" && !report.error->contains("httpStatus"));
}

StepReport Player::until_passed(const Step& step) {
  // A modern server would be restarted unnoticed, and the steps would go on without its state.
  if (setup_.plan.format == Format::two && !connection_.client().connected()) {
    const ConnectionError lost("the connection was lost before this step", {.delivery = Delivery::not_sent});
    return {.failures = {lost.what()}, .error = lost.to_json()};
  }
  const auto deadline = SteadyClock::now() + step.retry.value_or(Retry{}).limit;
  for (std::size_t attempts = 1;; ++attempts) {
    if (options_.stop.stop_requested()) throw CancelledError("the run was stopped");
    connection_.stderr_log().clear();
    StepReport report = attempt(step, connection_, options_, variables_);
    report.attempts = attempts;
    const auto left = deadline - SteadyClock::now();
    if (report.failures.empty() || !step.retry || left <= Duration(0) || crashed(report)) return report;
    pause_for(std::min<SteadyClock::duration>(step.retry->interval, left), options_.stop);
  }
}

void Player::after_crash(const StepReport& report, std::size_t restarts) {
  const bool expected = report.status == Status::passed && report.error;
  if (expected && setup_.plan.format == Format::one) return;
  // It went down just after a sound answer. The next step reports that.
  if (report.status == Status::passed && !expected) return;
  if (expected || setup_.plan.on_crash == OnCrash::restart) {
    restart_due_ = restarts;
  } else {
    ended_because_ = "the server was lost at " + brief(report.name);
  }
}

void Player::restart_if_due() {
  if (!restart_due_) return;
  connection_.stderr_log().clear();
  connection_.restart(*std::exchange(restart_due_, std::nullopt), options_.stop);
}

StepReport Player::play(const Step& step) {
  StepReport report;
  auto start = SteadyClock::now();
  if (const auto reason = reason_to_skip(step)) {
    report = {.name = step.name, .status = Status::skipped, .skipped_because = *reason};
  } else {
    try {
      restart_if_due();
      start = SteadyClock::now();
    } catch (const Error& error) {
      if (options_.stop.stop_requested()) throw;
      ended_because_ = "the server could not be restarted";
      report = {.failures = {concat(*ended_because_, ": ", error.what())}, .error = error.to_json()};
    }
    const std::size_t restarts = connection_.restarts();
    if (!ended()) report = until_passed(step);
    report.name = step.name;
    report.seconds = std::chrono::duration<double>(SteadyClock::now() - start).count();
    report.status = report.failures.empty() ? Status::passed : Status::failed;
    if (!ended() && crashed(report)) after_crash(report, restarts);
  }
  if (report.status == Status::passed) return report;
  // An older value must not stand in for the one that this step was to give.
  for (const Step& part : parts_of(step))
    for (const Capture& capture : part.captures) variables_.unset(capture.variable);
  if (report.status == Status::skipped) return report;
  report.stderr_text = connection_.stderr_log().text(setup_.endpoint.secrets);
  if (report.error && report.error->contains("stderr")) report.error->set("stderr", report.stderr_text);
  return report;
}

StepReport redacted(StepReport report, const Setup& setup) {
  // A result that passed is the user's data, and stays exact. A failure is a report, which CI logs keep.
  const Secrets& all = setup.endpoint.secrets;
  const Secrets& in_data = report.status == Status::passed ? setup.environment_values : all;
  report.name = all.redact(report.name);
  report.skipped_because = all.redact(report.skipped_because);
  for (std::string& failure : report.failures) failure = all.redact(failure);
  report.result = in_data.redact_json(report.result);
  if (report.error) report.error = all.redact_json(*report.error);
  return report;
}

}  // namespace parley::internal::run
