#include "client/runtime/callbacks.hpp"

#include <algorithm>
#include <utility>

#include "client/runtime/async.hpp"

namespace parley::internal {

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

void Dispatcher::dispatch(Job job) const {
  if (!executor) return loop.run_outside(std::move(job));
  try {
    executor(std::move(job));
  } catch (...) {
    // An executor that has shut down takes no more callbacks, and there is nowhere else that they may run.
  }
}

void Dispatcher::run_guarded(const Job& callback) const noexcept {
  try {
    callback();
  } catch (...) {
    if (on_failure) on_failure(message_of(std::current_exception()));
  }
}

void CallbackScope::run(const Job& callback) {
  const auto self = std::this_thread::get_id();
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    running_.push_back(self);
  }
  const OnExit leave([&] {
    const std::lock_guard lock(mutex_);
    running_.erase(std::ranges::find(running_, self));
    left_.notify_all();
  });
  callback();
}

void CallbackScope::close(const Loop& loop, Duration patience) {
  const bool may_wait = !loop.running_here() && !running_here();
  std::unique_lock lock(mutex_);
  closed_ = true;
  if (may_wait) left_.wait_until(lock, Loop::after(Clock::now(), patience), [&] { return running_.empty(); });
}

bool CallbackScope::running_here() {
  const std::lock_guard lock(mutex_);
  return std::ranges::count(running_, std::this_thread::get_id()) != 0;
}

bool CallbackLane::push(Job callback, std::size_t bytes) {
  constexpr std::size_t overhead = 128;
  if (bytes != 0) bytes += overhead;
  {
    const std::lock_guard lock(mutex_);
    if (bytes != 0 && bytes_ > max_bytes_) return false;
    bytes_ += bytes;
    queue_.push_back({std::move(callback), bytes});
    if (std::exchange(draining_, true)) return true;
  }
  dispatch_drain();
  return true;
}

// An executor that shuts down drops its jobs. The callbacks must go with them, since they may keep this lane alive.
void CallbackLane::dispatch_drain() {
  struct Turn {
    std::shared_ptr<CallbackLane> lane;
    ~Turn() {
      if (lane) lane->discard();
    }
  };
  auto turn = std::make_shared<Turn>();
  turn->lane = shared_from_this();
  dispatcher_->dispatch([turn = std::move(turn)] { std::exchange(turn->lane, nullptr)->drain(); });
}

void CallbackLane::discard() noexcept {
  std::vector<Queued> destroyed_unlocked;
  const std::lock_guard lock(mutex_);
  destroyed_unlocked.swap(queue_);
  bytes_ = 0;
  draining_ = false;
}

void CallbackLane::drain() {
  std::unique_lock lock(mutex_);
  drainer_ = std::this_thread::get_id();
  std::vector<Queued> batch = std::exchange(queue_, {});
  lock.unlock();
  std::size_t bytes = 0;
  for (Queued& each : batch) {
    dispatcher_->run_guarded(std::exchange(each.callback, nullptr));
    bytes += each.bytes;
  }
  lock.lock();
  bytes_ -= bytes;
  drainer_ = {};
  draining_ = !queue_.empty();
  if (!draining_) return emptied_.notify_all();
  lock.unlock();
  // A new job for each batch lets a UI loop get on with its other work during a flood.
  dispatch_drain();
}

void CallbackLane::flush(Duration patience) {
  if (dispatcher_->executor || dispatcher_->loop.running_here()) return;
  std::unique_lock lock(mutex_);
  if (drainer_ == std::this_thread::get_id()) return;
  emptied_.wait_until(lock, Loop::after(Clock::now(), patience), [&] { return !draining_; });
}

}  // namespace parley::internal
