#include "client/session/operation.hpp"

#include <algorithm>

#include "client/json/storage.hpp"
#include "client/session/session.hpp"

namespace parley::internal {
namespace {

std::string in_words(Duration duration) {
  const auto count = duration.count();
  return count % 1000 == 0 ? std::to_string(count / 1000) + " s" : std::to_string(count) + " ms";
}

}  // namespace

std::exception_ptr as_unsent(const std::exception_ptr& why, std::string_view advice) {
  try {
    std::rethrow_exception(why);
  } catch (const ConnectionError& error) {
    return std::make_exception_ptr(
        ConnectionError(concat(error.cause(), advice), error.with(Delivery::not_sent).facts()));
  } catch (...) {
    return why;
  }
}

Operation::Operation(const std::shared_ptr<Session>& session, std::string_view label, CallOptions&& options, Role role)
    : RunningCall({session, session->observers().dispatcher().get()}, label, options.stop),
      session_(*session),
      options_(std::move(options)),
      role_(role),
      timer_(loop()) {
  if (!options_.meta.is_object()) throw UsageError("a call's meta must be an object");
  if (const auto& capture = session_.options().interceptor.capture) context_ = capture();
  if (options_.on_progress) {
    progress_ = std::make_unique<ProgressReports>();
    progress_->lane = session_.observers().new_lane();
  }
}

void Operation::wait() {
  RunningCall::wait();
  if (progress_) {
    if (wants_progress())
      progress_->lane->flush(std::chrono::ceil<Duration>(progress_->wanted_until.load() - loop().now()));
    progress_->scope.close();
  }
  if (role_ == Role::lifecycle && session_.closed()) session_.observers().close();
}

void Operation::cancel() {
  if (progress_) progress_->dropped = true;
  RunningCall::cancel();
}

void Operation::on_begin() {
  if (role_ == Role::lifecycle) return;
  OpenOperations& open = session_.operations();
  const std::size_t limit = session_.options().limits.calls;
  if (session_.closed()) throw ConnectionError("the client is closed", {.delivery = Delivery::not_sent});
  if (role_ == Role::call && open.by_id_.size() >= limit) throw LimitError("calls in flight", "calls", limit);
  id_ = ++open.last_id_;
  open.by_id_.emplace(id_, this);

  const TimePoint now = loop().now();
  has_clocks_ = true;
  deadline_ = Loop::after(now, timeout());
  idle_deadline_ = Loop::after(now, idle_timeout());
  set_timer();
  if (open.paused_) pause();
}

void Operation::on_cancel(std::exception_ptr error) {
  if (role_ == Role::lifecycle) {
    session_.close(error);
  } else {
    abort(std::move(error));
  }
}

void Operation::on_ending(bool aborted) {
  has_clocks_ = false;
  timer_.stop();
  session_.operations().by_id_.erase(id_);
  if (!progress_) return;
  if (aborted) progress_->dropped = true;
  progress_->wanted_until = pauses_ == 0 ? deadline_ : deadline_ + (loop().now() - paused_at_);
}

void Operation::on_ended(std::exception_ptr& error) {
  if (role_ == Role::connection) session_.connecting_ended(error);
  if (!error) return;
  if (!task_id_.empty()) error = with_detail(error, "taskId", task_id_);
  error = session_.observers().reportable(error);
}

Duration Operation::timeout() const { return options_.timeout.value_or(session_.options().timeout); }

// Whoever gives one call a long total means it to run that long, even in silence.
Duration Operation::idle_timeout() const {
  return options_.idle_timeout.value_or(
      std::max(session_.options().idle_timeout, options_.timeout.value_or(Duration())));
}

void Operation::set_timer() {
  timer_.start(std::min(deadline_, idle_deadline_), [this] { on_timer(); });
}

void Operation::on_timer() {
  const TimePoint now = loop().now();
  if (now < std::min(deadline_, idle_deadline_)) {
    set_timer();
    return;
  }
  const std::string why = now >= deadline_ ? concat(" did not finish within ", in_words(timeout()))
                                           : concat(" heard nothing for ", in_words(idle_timeout()), " (idle_timeout)");
  abort(std::make_exception_ptr(TimeoutError(concat(session_.endpoint().name, ": ", label(), why))));
}

void Operation::restart_idle_clock(Duration agreed) {
  idle_deadline_ = std::max(idle_deadline_, Loop::after(Loop::after(loop().now(), agreed), idle_timeout()));
}

Async<> Operation::sleep(Duration time) {
  restart_idle_clock(time);
  return sleep_for(loop(), time);
}

void Operation::pause() {
  if (pauses_++ != 0) return;
  paused_at_ = loop().now();
  timer_.stop();
}

void Operation::resume() {
  if (pauses_ == 0 || --pauses_ != 0 || !has_clocks_) return;
  deadline_ += loop().now() - paused_at_;
  restart_idle_clock();
  set_timer();
}

bool Operation::wants_progress() const {
  const TimePoint until = progress_->wanted_until;
  return !progress_->dropped && !options_.stop.stop_requested() && (until == TimePoint::max() || loop().now() < until);
}

void Operation::on_progress(const Json& params) {
  restart_idle_clock();
  if (!progress_) return;
  try {
    auto progress = decode<Progress>(params);
    if (progress.message) progress.message = session_.endpoint().secrets.redact(*progress.message);
    const std::size_t bytes = retained_bytes(params) + progress.message.value_or("").size();
    auto report = [this, alive = shared_from_this(), progress = std::move(progress)] {
      if (wants_progress()) progress_->scope.run([&] { options_.on_progress(progress); });
    };
    session_.observers().queue(*progress_->lane, std::move(report), bytes);
  } catch (const ProtocolError& error) {
    if (session_.options().strict) {
      abort(std::current_exception());
    } else {
      tolerate(DiagnosticKind::malformed_message, error.what());
    }
  }
}

void Operation::deliver(Job result) {
  if (progress_) {
    progress_->lane->push_result(std::move(result));
  } else {
    RunningCall::deliver(std::move(result));
  }
}

void Operation::tolerate(DiagnosticKind kind, std::string message) const {
  Diagnostic diagnostic{kind, std::move(message)};
  const std::exception_ptr error = session_.observers().strict_error(diagnostic);
  session_.observers().diagnostic(std::move(diagnostic));
  if (error) std::rethrow_exception(error);
}

detail::Decoder Operation::tolerant_decoder() const {
  return detail::Decoder([this](const Violation& fault) { tolerate(DiagnosticKind::malformed_field, describe(fault)); },
                         session_.options().limits.list_bytes);
}

std::string Operation::describe(const Violation& fault) const {
  return concat("in what the server sent for ", label(), ", ", fault.pointer.empty() ? "the value" : fault.pointer, " ",
                fault.message);
}

Operation* OpenOperations::find(std::int64_t id) const noexcept {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

void OpenOperations::set_paused(bool paused) {
  if (std::exchange(paused_, paused) == paused) return;
  for (const auto& [id, operation] : by_id_) {
    if (paused) {
      operation->pause();
    } else {
      operation->resume();
    }
  }
}

void OpenOperations::abort_all(const std::exception_ptr& why) {
  std::vector<std::int64_t> ids;
  ids.reserve(by_id_.size());
  for (const auto& entry : by_id_) ids.push_back(entry.first);
  std::ranges::sort(ids);
  for (const std::int64_t id : ids)
    if (Operation* operation = find(id)) operation->abort(operation->may_have_run_ ? why : as_unsent(why));
}

}  // namespace parley::internal
