#include "client/runtime/loop.hpp"

#include <algorithm>
#include <utility>

namespace parley::internal {
namespace {
thread_local const Loop* loop_on_this_thread = nullptr;
}

void Timer::start(TimePoint when, Job job) {
  stop();
  when_ = when;
  job_ = std::move(job);
  // Most timers are later than all others, which the hint makes cheap.
  loop_.timers_.insert(loop_.timers_.end(), *this);
}

void Timer::start(std::chrono::milliseconds delay, Job job) { start(Loop::after(loop_.now(), delay), std::move(job)); }

TimePoint Loop::after(TimePoint start, std::chrono::milliseconds delay) noexcept {
  constexpr std::chrono::milliseconds decade = std::chrono::years(10);
  return start + std::clamp(delay, std::chrono::milliseconds(0), decade);
}

bool Loop::running_here() const noexcept { return loop_on_this_thread == this; }

Loop::Presence::Presence(const Loop& loop) noexcept { loop_on_this_thread = &loop; }
Loop::Presence::~Presence() { loop_on_this_thread = nullptr; }

void Loop::run_deferred() noexcept {
  while (!deferred_.empty()) {
    running_.swap(deferred_);
    for (const Job& job : running_) job();
    running_.clear();
  }
}

void Loop::run_due_timers() noexcept {
  for (const TimePoint present = now(); !timers_.empty() && timers_.begin()->when_ <= present;) {
    Timer& timer = *timers_.begin();
    timer.stop();
    std::exchange(timer.job_, nullptr)();
  }
}

std::optional<TimePoint> Loop::next_timer() const noexcept {
  return timers_.empty() ? std::nullopt : std::optional(timers_.begin()->when_);
}

}  // namespace parley::internal
