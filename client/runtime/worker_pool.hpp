#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// Jobs that start in order, at most `width` at a time. Only its pool may touch it.
struct WorkQueue {
  explicit WorkQueue(std::size_t most_at_once) : width(most_at_once) {}
  [[nodiscard]] bool can_start_job() const noexcept { return !jobs.empty() && running < width; }

  const std::size_t width;
  std::deque<Job> jobs;
  std::size_t running = 0;
  bool in_line = false;
};

/// The threads that all connections share. Queues take turns, so a long one delays no other. There is about a thread
/// for each core, and one more whenever no job could start for a whole tick. Safe from any thread.
class WorkerPool {
 public:
  /// Runs a job after a tick, on a thread that is not the pool's. See `Reactor::after_tick`.
  using Ticker = std::function<void(std::uint64_t recent_events, Job job)>;

  /// Held by a worker that is about to block, so that it is not counted on to run what it has queued.
  class Blocking {
   public:
    Blocking();
    Blocking(const Blocking&) = delete;
    Blocking& operator=(const Blocking&) = delete;
    ~Blocking();

   private:
    WorkerPool* pool_;
  };

  WorkerPool(std::size_t usual_threads, Ticker ticker) : usual_threads_(usual_threads), ticker_(std::move(ticker)) {}

  /// The job must not throw. It starts within a tick or two, or at once if `start_queued_work` follows.
  void push(const std::shared_ptr<WorkQueue>& queue, Job job);
  /// Wakes a worker, unless this thread is one: it then runs what it has queued itself, which saves the wake-up.
  void start_queued_work();
  /// Whether a queue waits for a thread.
  [[nodiscard]] bool has_waiting_work() const noexcept { return has_waiting_work_.load(std::memory_order_relaxed); }

  /// Lets the threads finish the queued work, joins them, and starts no other until `resume`. Returns false if one is
  /// still in a job after `limit`; the pool must then never be destroyed.
  bool stop(std::chrono::milliseconds limit);
  void resume();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Threads = std::list<std::thread>;

  void join_line(const std::shared_ptr<WorkQueue>& queue);
  void drop_idle_queues();
  void summon_worker();
  void start_worker();
  void check_later();
  void check_for_stall();
  void work(Threads::iterator self);
  bool wait_for_work(Lock& lock);
  void take_turn(Lock& lock);

  const std::size_t usual_threads_;
  const Ticker ticker_;
  std::mutex mutex_;
  std::condition_variable summoned_;
  std::condition_variable worker_left_;
  std::deque<std::shared_ptr<WorkQueue>> line_;
  std::atomic<bool> has_waiting_work_{false};
  Threads workers_;
  std::thread last_to_leave_;  ///< The next to leave joins it.
  std::size_t idle_ = 0;
  std::size_t summons_ = 0;
  std::uint64_t recent_starts_ = 0;
  bool check_due_ = false;
  bool stopping_ = false;
};

}  // namespace parley::internal
