#include "client/runtime/running_call.hpp"

#include <array>

#include "client/base/text.hpp"

namespace parley::internal {

void refuse_if_inherited(const Loop& loop) {
  if (loop.inherited()) throw UsageError("this was made before a fork, and belongs to the parent: connect again");
}

void abandon_inherited(std::shared_ptr<const void> object) noexcept {
  alignas(decltype(object)) std::array<std::byte, sizeof object> never_destroyed{};
  new (never_destroyed.data()) std::shared_ptr<const void>(std::move(object));
}

RunningCall::RunningCall(std::shared_ptr<Dispatcher> dispatcher, std::string_view label, std::stop_token stop)
    : dispatcher_(std::move(dispatcher)), label_(label), stop_(std::move(stop)) {
  refuse_if_inherited(loop());
}

void RunningCall::submit() {
  until_ended_ = shared_from_this();
  loop().submit([this] { begin(); });
}

void RunningCall::begin() {
  begun_ = true;
  try {
    if (error_) std::rethrow_exception(error_);
    on_begin();
    if (stop_.stop_requested()) std::rethrow_exception(cancelled_error());
  } catch (...) {
    end(std::current_exception(), true);
    return;
  }
  if (stop_.stop_possible()) on_stop_.emplace(stop_, Canceller{this});
  start_body();
}

std::exception_ptr RunningCall::cancelled_error() const {
  return std::make_exception_ptr(CancelledError(concat(label_, " was cancelled")));
}

void RunningCall::cancel() {
  if (ready() || loop().inherited()) return;
  loop().post([self = shared_from_this()] {
    if (!self->ready()) self->on_cancel(self->cancelled_error());
  });
}

void RunningCall::abort(std::exception_ptr error) {
  assert(loop().running_here());
  if (!begun_) {
    // The job that will begin it still points here.
    error_ = std::move(error);
  } else if (until_ended_) {
    end(std::move(error), true);
  }
}

void RunningCall::end(std::exception_ptr error, bool aborted) {
  const auto alive = std::move(until_ended_);
  on_stop_.reset();
  on_ending(aborted);
  drop_body();
  on_ended(error);
  error_ = std::move(error);
  done_.store(true, std::memory_order_release);
  deliver_if_both_came();
}

void RunningCall::wait() { wait_until(TimePoint::max()); }

bool RunningCall::wait_for(Duration limit) {
  wait_until(Loop::after(loop().now(), limit));
  return ready();
}

void RunningCall::wait_until(TimePoint deadline) {
  refuse_if_inherited(loop());
  if (ready()) return;
  if (Loop::current() != nullptr)
    throw UsageError("a transport or a fake server's script must not make a blocking call");
  loop().wait(done_, deadline);
}

void RunningCall::claim() {
  refuse_if_inherited(loop());
  if (claimed_.exchange(true)) throw UsageError("a call's result goes to one get, then or co_await, and it has gone");
}

void* RunningCall::value() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  return stored_value();
}

void RunningCall::on_ready(Job callback) {
  callback_ = std::move(callback);
  until_delivered_ = shared_from_this();
  if (!ready()) loop().run_in_background();
  deliver_if_both_came();
}

void RunningCall::on_ready_post(std::shared_ptr<Loop> loop, Job job) {
  callback_loop_ = std::move(loop);
  on_ready(std::move(job));
}

// The result and the callback come in either order, from different threads. Whichever is second delivers.
void RunningCall::deliver_if_both_came() {
  if (!one_has_come_.exchange(true, std::memory_order_acq_rel)) return;
  Job job = [self = std::move(until_delivered_)] { std::exchange(self->callback_, nullptr)(); };
  if (callback_loop_) {
    std::exchange(callback_loop_, nullptr)->post(std::move(job));
  } else {
    deliver(dispatcher_->as_result(std::move(job)));
  }
}

}  // namespace parley::internal
