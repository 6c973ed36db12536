// How application code is run. Everything here is safe from any thread.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string>

#include "client/runtime/loop.hpp"
#include "parley/options.hpp"

namespace parley::internal {

/// What an exception says.
std::string message_of(const std::exception_ptr& error);

/// Callbacks that an owner can switch off and wait for, so as to destroy what they refer to.
class CallbackScope {
 public:
  /// Runs the callback, unless the scope is closed.
  void run(const Job& callback);
  [[nodiscard]] bool closed() const noexcept { return closed_.load(std::memory_order_relaxed); }
  /// Makes `close` wait for a callback that runs even in a closed scope. `run_promised` must follow.
  void promise();
  void run_promised(const Job& callback);

  /// No further callback starts, but those promised. Waits for them and for those that run, unless it is called from
  /// one of them, from a callback that one of them is waiting for, or from a loop.
  void close();
  [[nodiscard]] bool running_here() const noexcept;

 private:
  /// A callback on this thread's stack.
  struct Frame;
  /// A thread that waits in `close` from inside callbacks.
  class Closer;

  std::mutex mutex_;
  std::condition_variable changed_;
  int unfinished_ = 0;
  std::atomic<bool> closed_{false};
};

/// Where the callbacks of one client or hub run: on the application's executor, or else on the shared workers.
class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  Dispatcher(std::shared_ptr<Loop> loop, Executor executor) : loop_(std::move(loop)), executor_(std::move(executor)) {}

  [[nodiscard]] Loop& loop() const noexcept { return *loop_; }
  [[nodiscard]] bool has_executor() const noexcept { return executor_ != nullptr; }
  [[nodiscard]] bool in_callback() const noexcept { return scope_.running_here(); }
  /// Before the first callback: sets who is told what one throws.
  void report_failures_to(std::function<void(std::string message)> report) { on_failure_ = std::move(report); }

  /// Has a job run. It is destroyed without running if the executor drops it.
  void dispatch(WorkKind kind, Job job);
  /// Runs a callback on this thread, unless the scope is closed, and keeps its exception from going further.
  void run(const Job& callback) noexcept;
  /// A job that does the same for the callback of `then`, but even after `close`. It must be dispatched.
  [[nodiscard]] Job as_result(Job callback);

  /// Closes the scope, and waits until the executor has been handed all that was dispatched.
  void close();

 private:
  friend class CallbackLane;
  void run_guarded(const Job& callback) const noexcept;

  const std::shared_ptr<Loop> loop_;
  const Executor executor_;
  std::function<void(std::string message)> on_failure_;
  CallbackScope scope_;
  CallbackScope handing_over_;
};

/// Runs callbacks one at a time, in order.
class CallbackLane : public std::enable_shared_from_this<CallbackLane> {
 public:
  CallbackLane(std::shared_ptr<Dispatcher> dispatcher, std::size_t max_bytes)
      : dispatcher_(std::move(dispatcher)), max_bytes_(max_bytes), next_look_(dispatcher_->loop()) {}

  /// Queues a callback that holds `bytes` of data. Refuses it when the lane is full, unless `bytes` is zero.
  /// `owner` is kept alive for it. On the loop, a lane that is half full holds the loop's input until it has caught up.
  bool push(Job callback, std::size_t bytes = 0, std::shared_ptr<const void> owner = {});
  /// Queues a job from `Dispatcher::as_result` behind the others.
  void push_result(Job callback);
  /// Waits for the queue to empty, where that cannot mean waiting for this very thread.
  void flush(Duration limit);

 private:
  struct Queued {
    std::shared_ptr<const void> owner{};
    Job callback;
    std::size_t bytes = 0;
    bool is_result = false;
  };

  bool enqueue(Queued entry);
  void hold_input();
  void keep_holding(std::uint64_t turns, TimePoint last_turn);
  void dispatch_turn();
  void take_turn();
  bool run_some();
  std::size_t run_batch();
  void discard() noexcept;

  const std::shared_ptr<Dispatcher> dispatcher_;
  const std::size_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::vector<Queued> queue_;
  std::atomic<std::size_t> bytes_ = 0;  ///< Changed under the mutex.
  std::atomic<std::uint64_t> turns_ = 0;
  bool busy_ = false;  ///< A turn is dispatched or under way.

  // Only the turn touches these, so it takes no lock for each callback.
  std::vector<Queued> batch_;
  std::size_t next_in_batch_ = 0;

  // Only the loop touches these.
  Timer next_look_;  ///< Runs while the input is held.
  std::optional<std::uint64_t> stuck_at_turn_;
};

}  // namespace parley::internal
