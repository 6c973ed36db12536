#include "client/runtime/loop.hpp"

#include <algorithm>
#include <utility>

namespace parley::internal {
namespace {

thread_local Loop* loop_on_this_thread = nullptr;

}  // namespace

void Timer::start(TimePoint when, Job job) {
  assert(loop_.running_here());
  stop();
  when_ = when;
  job_ = std::move(job);
  // Most timers are later than all others, which the hint makes cheap.
  loop_.timers_.insert(loop_.timers_.end(), *this);
}

void Timer::start(std::chrono::milliseconds delay, Job job) { start(Loop::after(loop_.now(), delay), std::move(job)); }

void Watch::want(Readiness wanted) noexcept {
  assert(loop_.running_here());
  wanted_ = wanted;
  if (!wanted.read && !wanted.write) {
    stop();
  } else if (!is_linked()) {
    loop_.watches_.push_back(*this);
  }
}

void Watch::stop() noexcept {
  if (!is_linked()) return;
  assert(loop_.running_here());
  unlink();
  if (place_in_poll_ != nullptr) *std::exchange(place_in_poll_, nullptr) = nullptr;
  if (loop_.expects_input_ == this) loop_.expects_input_ = nullptr;
}

void Watch::expect_more_input() noexcept {
  if (is_linked()) loop_.expects_input_ = this;
}

Loop* Loop::current() noexcept { return loop_on_this_thread; }

FrameCache* Loop::current_frames() noexcept {
  return loop_on_this_thread != nullptr ? &loop_on_this_thread->frames_ : nullptr;
}

Loop::Presence::Presence(Loop& loop) noexcept {
  assert(loop_on_this_thread == nullptr);
  loop_on_this_thread = &loop;
}

Loop::Presence::~Presence() { loop_on_this_thread = nullptr; }

TimePoint Loop::after(TimePoint start, std::chrono::milliseconds delay) noexcept {
  // As good as never, and short enough that adding it twice cannot overflow.
  constexpr std::chrono::milliseconds decade = std::chrono::years(10);
  return start + std::clamp(delay, std::chrono::milliseconds(0), decade);
}

std::span<char> Loop::read_buffer() {
  // Larger reads leave the processor's cache before they are copied on.
  constexpr std::size_t bytes = 256 * 1024;
  if (!read_buffer_) read_buffer_ = std::make_unique_for_overwrite<char[]>(bytes);  // NOLINT(*-avoid-c-arrays)
  return {read_buffer_.get(), bytes};
}

void Loop::run_deferred() noexcept {
  // A request takes a few rounds to get out. Jobs that keep deferring others must let the timers run.
  constexpr int most_rounds = 16;
  for (int round = 0; round < most_rounds && !deferred_.empty(); ++round) {
    running_.swap(deferred_);
    for (const Job& job : running_) job();
    running_.clear();
  }
}

bool Loop::run_due_timers(TimePoint present) noexcept {
  bool any = false;
  while (!timers_.empty() && timers_.begin()->when_ <= present) {
    Timer& timer = *timers_.begin();
    timer.stop();
    std::exchange(timer.job_, nullptr)();
    any = true;
  }
  return any;
}

std::optional<TimePoint> Loop::next_timer() const noexcept {
  return timers_.empty() ? std::nullopt : std::optional(timers_.begin()->when_);
}

bool Loop::run_expected_input() noexcept {
  if (expects_input_ == nullptr || input_holds_ != 0) return false;
  const auto on_ready = std::exchange(expects_input_, nullptr)->on_ready_;
  on_ready({.read = true});
  return true;
}

std::span<Interest> Loop::interests() {
  interests_.clear();
  for (const Watch& watch : watches_)
    if (is_heard(watch))
      interests_.push_back({watch.descriptor_, {watch.wanted_.read && input_holds_ == 0, watch.wanted_.write}});
  return interests_;
}

bool Loop::run_ready_watches(Poller& poller, std::chrono::milliseconds timeout) noexcept {
  expects_input_ = nullptr;
  if (!poller.wait(interests(), timeout)) return false;

  polled_.resize(interests_.size());
  for (std::size_t at = 0; Watch & watch : watches_) {
    if (!is_heard(watch)) continue;
    polled_[at] = &watch;
    watch.place_in_poll_ = &polled_[at++];
  }
  for (std::size_t at = 0; at < polled_.size(); ++at) {
    Watch* const watch = polled_[at];
    if (watch == nullptr) continue;
    watch->place_in_poll_ = nullptr;
    const Readiness found = interests_[at].found;
    const Readiness ready{found.read && watch->wanted_.read, found.write && watch->wanted_.write};
    if (!ready.read && !ready.write) continue;
    const auto on_ready = watch->on_ready_;
    on_ready(ready);
  }
  return true;
}

}  // namespace parley::internal
