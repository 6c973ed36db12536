#pragma once

#include <atomic>
#include <boost/intrusive/set.hpp>
#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "client/base/clock.hpp"

namespace parley::internal {

using Job = std::function<void()>;

class Loop;

/// Runs a job on the loop at a set time, unless it is stopped or destroyed first. Use it only on the loop. Starting and
/// stopping allocate nothing and make no system call.
class Timer : public boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  explicit Timer(Loop& loop) noexcept : loop_(loop) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Replaces any earlier setting. The job may destroy the timer.
  void start(TimePoint when, Job job);
  void start(std::chrono::milliseconds delay, Job job);
  void stop() noexcept { unlink(); }
  [[nodiscard]] bool running() const noexcept { return is_linked(); }

  friend bool operator<(const Timer& left, const Timer& right) noexcept { return left.when_ < right.when_; }

 private:
  friend class Loop;
  Loop& loop_;
  TimePoint when_;
  Job job_;
};

/// The place where all protocol logic and I/O run, one job at a time, so that none of it needs a lock. "On the loop"
/// means inside one of its jobs, on whichever thread drives it just then. A job must neither block nor throw.
class Loop {
 public:
  virtual ~Loop() = default;

  [[nodiscard]] virtual TimePoint now() const = 0;
  /// The time after a delay, which may be as long as `milliseconds::max()`.
  [[nodiscard]] static TimePoint after(TimePoint start, std::chrono::milliseconds delay) noexcept;

  /// From any thread: runs a job on the loop, soon, in order, and never before returning.
  virtual void post(Job job) = 0;
  /// Like `post`, for a caller who holds no lock of ours and is likely to `wait` next. The job may run before this
  /// returns, or be held for a moment so that a burst of them shares one write.
  virtual void submit(Job job) = 0;
  /// From any thread: nobody is going to `wait`, so held jobs should run now.
  virtual void hurry() = 0;
  /// From any thread: runs application code, which may block, off the loop.
  virtual void run_outside(Job job) = 0;
  /// Off the loop: blocks until a job on the loop has set `done`.
  virtual void wait(const std::atomic<bool>& done) = 0;

  [[nodiscard]] bool running_here() const noexcept;
  /// On the loop: runs a job after the present batch, before the loop next waits.
  void defer(Job job) { deferred_.push_back(std::move(job)); }

 protected:
  /// Marks this thread as the one on the loop.
  class Presence {
   public:
    explicit Presence(const Loop& loop) noexcept;
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;
    ~Presence();
  };

  void run_deferred() noexcept;
  void run_due_timers() noexcept;
  [[nodiscard]] std::optional<TimePoint> next_timer() const noexcept;

 private:
  friend class Timer;
  boost::intrusive::multiset<Timer, boost::intrusive::constant_time_size<false>> timers_;
  std::vector<Job> deferred_;
  std::vector<Job> running_;
};

/// The loop that all connections share. It starts on first use and is never destroyed.
Loop& shared_loop();

}  // namespace parley::internal
