#include "client/runtime/completion.hpp"

#include <utility>

namespace parley::internal {

void Completion::wait() {
  if (!ready()) dispatcher_.loop.wait(done_);
}

void Completion::on_ready(Job callback) {
  callback_ = std::move(callback);
  until_delivered_ = shared_from_this();
  if (!ready()) dispatcher_.loop.hurry();
  meet();
}

void Completion::claim() {
  if (claimed_.exchange(true)) throw UsageError("a call's result goes to one get, then or co_await, and it has gone");
}

void* Completion::value() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  return stored_value();
}

void Completion::finish(std::exception_ptr error) {
  error_ = std::move(error);
  done_.store(true, std::memory_order_release);
  meet();
}

// The result and the callback come in either order, from different threads. Whichever is second delivers.
void Completion::meet() {
  if (!one_has_come_.exchange(true, std::memory_order_acq_rel)) return;
  Job job = [self = std::move(until_delivered_)] {
    self->dispatcher_.run_guarded(std::exchange(self->callback_, nullptr));
  };
  deliver_on_loop_ ? dispatcher_.loop.post(std::move(job)) : deliver(std::move(job));
}

}  // namespace parley::internal
