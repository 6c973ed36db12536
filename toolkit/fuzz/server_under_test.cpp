#include "toolkit/fuzz/server_under_test.hpp"

#include <algorithm>
#include <atomic>

#include "client/base/utf8.hpp"

namespace parley::internal::fuzz {
namespace {

/// Enough for a bug that needs some hundred calls to build up, and few enough to replay in seconds.
constexpr std::size_t max_history = 1'000;
/// A few lines: a server may quote a huge input in its error.
constexpr std::size_t max_message_bytes = 400;

}  // namespace

ServerUnderTest::ServerUnderTest(const Endpoint& endpoint, const FuzzOptions& options)
    : options_(options),
      client_(connect_async(run::with_stderr_log(endpoint, stderr_log_), options.client).get(options.stop)),
      tools_(client_.tools().list({.stop = options.stop})) {}

std::vector<FuzzCall> ServerUnderTest::history() const {
  const auto end = history_.begin() + static_cast<std::ptrdiff_t>(calls_before_trial_);
  return {end - static_cast<std::ptrdiff_t>(std::min(calls_before_trial_, max_history)), end};
}

void ServerUnderTest::make_ready() {
  if (!restart_due_) return;
  try {
    client_.reconnect_async().get(options_.stop);
    // Results are checked only against a listed definition, and listing is no part of a call's time.
    client_.tools().list({.stop = options_.stop});
  } catch (const Error&) {
    if (options_.stop.stop_requested()) throw;
    throw ServerGone();
  }
  restart_due_ = false;
  history_.clear();
}

TrialOutcome ServerUnderTest::attempt(const Trial& trial) {
  if (!trial.before.empty()) discard();
  make_ready();
  for (const FuzzCall& call : trial.before) {
    send({.tool = call.tool, .inputs = {call.arguments}, .timeout = trial.timeout});
    if (restart_due_) return {};
  }
  return send(trial);
}

TrialOutcome ServerUnderTest::send(const Trial& trial) {
  if (history_.size() > 2 * max_history) history_.erase(history_.begin(), history_.end() - max_history);
  calls_before_trial_ = history_.size();
  for (const Json& input : trial.inputs) history_.push_back({trial.tool, input});
  // A modern server would be restarted unnoticed.
  if (!client_.connected()) {
    restart_due_ = true;
    return {.failure = Failure{FuzzFault::crash, "the server was lost just before this call"},
            .stderr_text = stderr_log_->text(client_.secrets())};
  }

  stderr_log_->clear();
  const auto progressed = std::make_shared<std::atomic<bool>>(false);
  const CallOptions options{.timeout = trial.timeout,
                            .idle_timeout = trial.timeout,
                            .stop = options_.stop,
                            .on_progress = [progressed](const Progress& /*progress*/) { *progressed = true; },
                            .check_arguments = false,
                            .check_result = true};
  std::vector<Call<ToolResult>> calls;
  calls.reserve(trial.inputs.size());
  for (const Json& input : trial.inputs) calls.push_back(client_.tools().call_async(trial.tool, input, options));

  TrialOutcome outcome{.succeeded = true};
  for (Call<ToolResult>& call : calls) {
    std::optional<Failure> failure;
    try {
      const ToolResult result = call.get();
      failure = failure_in(result, trial.violation);
      outcome.succeeded = outcome.succeeded && !result.is_error;
    } catch (const Error& error) {
      if (options_.stop.stop_requested() || error.kind() == ErrorKind::authorization) throw;
      outcome.succeeded = false;
      failure = failure_in(error, trial.violation, client_.connected());
      // A call that timed out may still hold the server's thread or a lock, and spoil those after it.
      if (!client_.connected() || (failure && failure->kind <= FuzzFault::hang)) restart_due_ = true;
      if (error.kind() == ErrorKind::timeout && *progressed) failure.reset();
    }
    if (failure && (!outcome.failure || failure->kind < outcome.failure->kind)) outcome.failure = failure;
  }
  if (!outcome.failure) return outcome;
  outcome.failure->message = excerpt(client_.secrets().redact(outcome.failure->message), max_message_bytes);
  outcome.stderr_text = stderr_log_->text(client_.secrets());
  return outcome;
}

}  // namespace parley::internal::fuzz
