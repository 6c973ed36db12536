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

Operation::Operation(std::shared_ptr<Session> session, std::string_view label, CallOptions&& options, Role role)
    : Completion(session->observers().dispatcher()),
      session_(std::move(session)),
      label_(label),
      options_(std::move(options)),
      role_(role),
      timer_(session_->loop()) {
  if (!options_.meta.is_object()) throw UsageError("a call's meta must be an object");
  if (options_.on_progress) {
    progress_ = std::make_unique<ProgressLane>();
    progress_->lane = session_->observers().new_lane();
  }
}

void Operation::submit() {
  until_ended_ = shared_from_this();
  session_->loop().submit([this] { begin(); });
}

void Operation::wait() {
  Completion::wait();
  if (progress_) {
    progress_->lane->flush(idle_timeout());
    progress_->scope.close(session_->loop(), callback_patience);
  }
  if (role_ == Role::lifecycle && session_->closed()) session_->observers().close();
}

void Operation::cancel() {
  if (ready()) return;
  session_->loop().post([this, alive = shared_from_this()] {
    if (ready()) return;
    const auto error = std::make_exception_ptr(CancelledError(concat(label_, " was cancelled")));
    role_ == Role::lifecycle ? session_->close(error) : abort(error);
  });
}

void Operation::begin() {
  begun_ = true;
  if (early_abort_) return end(early_abort_);
  try {
    id_ = session_->enrol(*this);
    if (options_.stop.stop_requested()) throw CancelledError(concat(label_, " was cancelled"));
  } catch (const Error&) {
    return end(std::current_exception());
  }
  if (options_.stop.stop_possible()) on_stop_.emplace(options_.stop, Canceller{this});
  if (role_ != Role::lifecycle) {
    const TimePoint now = session_->loop().now();
    deadline_ = Loop::after(now, timeout());
    idle_deadline_ = Loop::after(now, idle_timeout());
    set_timer();
    if (session_->waiting_for_person()) pause();
  }
  start_body();
}

void Operation::abort(std::exception_ptr error) {
  // The job that will begin it still points here.
  if (!begun_)
    early_abort_ = std::move(error);
  else if (!ready())
    end(std::move(error));
}

void Operation::end(std::exception_ptr error) {
  const auto alive = std::move(until_ended_);
  timer_.stop();
  on_stop_.reset();
  session_->dismiss(*this);
  drop_body();
  if (role_ == Role::connection) session_->connecting_ended(error);
  finish(std::move(error));
}

Duration Operation::timeout() const { return options_.timeout.value_or(session_->options().timeout); }

// Whoever gives one call a long total means it to run that long, even in silence.
Duration Operation::idle_timeout() const {
  return options_.idle_timeout.value_or(
      std::max(session_->options().idle_timeout, options_.timeout.value_or(Duration())));
}

void Operation::set_timer() {
  timer_.start(std::min(deadline_, idle_deadline_), [this] { on_timer(); });
}

void Operation::on_timer() {
  const TimePoint now = session_->loop().now();
  if (now < std::min(deadline_, idle_deadline_)) return set_timer();
  const std::string why = now >= deadline_ ? concat(" did not finish within ", in_words(timeout()))
                                           : concat(" heard nothing for ", in_words(idle_timeout()), " (idle_timeout)");
  abort(std::make_exception_ptr(TimeoutError(concat(session_->endpoint().name, ": ", label_, why))));
}

void Operation::restart_idle_clock(Duration agreed) {
  idle_deadline_ = std::max(idle_deadline_, Loop::after(Loop::after(session_->loop().now(), agreed), idle_timeout()));
}

Async<> Operation::sleep(Duration time) {
  restart_idle_clock(time);
  return sleep_for(session_->loop(), time);
}

void Operation::pause() {
  if (pauses_++ != 0) return;
  paused_at_ = session_->loop().now();
  timer_.stop();
}

void Operation::resume() {
  if (pauses_ == 0 || --pauses_ != 0 || role_ == Role::lifecycle || !until_ended_) return;
  deadline_ += session_->loop().now() - paused_at_;
  restart_idle_clock();
  set_timer();
}

void Operation::on_progress(const Json& params) {
  restart_idle_clock();
  if (!progress_) return;
  try {
    const auto report = [this, alive = shared_from_this(), progress = decode<Progress>(params)] {
      progress_->scope.run([&] { options_.on_progress(progress); });
    };
    session_->observers().queue(*progress_->lane, report, retained_bytes(params));
  } catch (const ProtocolError& error) {
    if (session_->options().strict) return abort(std::current_exception());
    tolerate(DiagnosticKind::malformed_message, error.what());
  }
}

void Operation::deliver(Job callback) {
  if (!progress_) return Completion::deliver(std::move(callback));
  progress_->lane->push(std::move(callback));
}

void Operation::tolerate(DiagnosticKind kind, std::string message) const {
  Diagnostic diagnostic{kind, std::move(message)};
  const std::exception_ptr error = session_->observers().strict_error(diagnostic);
  session_->observers().diagnostic(std::move(diagnostic));
  if (error) std::rethrow_exception(error);
}

detail::Decoder Operation::tolerant_decoder() const {
  return detail::Decoder([this](const Violation& fault) { tolerate(DiagnosticKind::malformed_field, describe(fault)); },
                         session_->options().limits.list_bytes);
}

std::string Operation::describe(const Violation& fault) const {
  return concat("in what the server sent for ", label_, ", ", fault.pointer.empty() ? "the value" : fault.pointer, " ",
                fault.message);
}

}  // namespace parley::internal
