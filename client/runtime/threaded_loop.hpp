#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// Decides which thread drives the loop, so that work is seldom handed from one thread to another.
///
/// A thread that waits for a call drives the loop itself. A worker drives it when nobody does, and steps off to run
/// the callbacks that this produced, or for a thread that has just made a call. Either may leave the loop unattended,
/// because it is usually back within microseconds. One idle worker watches for the times when it is not: it takes over
/// a loop or a queue of callbacks that has stood still for a tick. It sleeps for good when nothing is unattended.
class ThreadedLoop : public Loop {
 public:
  [[nodiscard]] TimePoint now() const override { return Clock::now(); }
  void post(Job job) override;
  void submit(Job job) override;
  void hurry() override;
  void run_outside(Job job) override;
  void wait(const std::atomic<bool>& done) override;

 protected:
  /// Handles I/O, and calls `run_due_timers` when `next_timer` has come. Waits for some if `block` is set.
  virtual void poll(bool block) noexcept = 0;
  /// From any thread: makes a blocked `poll` return.
  virtual void interrupt() = 0;

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Driver : std::uint8_t { nobody, caller, worker };
  struct Sleeper {
    const std::atomic<bool>& done;
    std::condition_variable wake{};
  };

  template <class Finished>
  void drive(Lock& lock, Driver driver, Finished finished);
  void run_inbox(Lock& lock);
  void leave_loop();
  void wake_driver();

  void work();
  void run_callback(Lock& lock);
  void stand_by(Lock& lock);
  void watch(Lock& lock);
  void post_watcher();
  void summon_worker();
  [[nodiscard]] bool callbacks_need_a_worker() const { return !callbacks_.empty() && runner_ == std::thread::id(); }

  std::mutex mutex_;
  Driver driver_ = Driver::nobody;
  bool blocked_ = false;          ///< The driver waits for I/O, or is about to.
  bool just_waited_ = true;       ///< Nothing was submitted since the loop last waited.
  bool caller_expected_ = false;  ///< The worker leaves the reply to whoever just submitted, who is about to wait.
  std::uint64_t drives_ = 0;
  std::vector<Job> inbox_;
  std::vector<Job> batch_;
  std::vector<Sleeper*> sleepers_;

  std::deque<Job> callbacks_;
  std::thread::id runner_;  ///< The worker that is expected to run the next callback.
  std::uint64_t callbacks_started_ = 0;

  std::size_t idle_workers_ = 0;
  bool watched_ = false;
  bool watcher_asleep_ = false;
  bool summoned_ = false;
  std::condition_variable watcher_wake_;
  std::condition_variable spare_wake_;
};

}  // namespace parley::internal
