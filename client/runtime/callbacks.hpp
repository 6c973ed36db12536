#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "client/runtime/loop.hpp"
#include "parley/options.hpp"

// How application code is run. Everything here is safe from any thread.
namespace parley::internal {

/// How long closing waits for a callback that is still running.
inline constexpr Duration callback_patience = std::chrono::seconds(5);

/// What an exception says.
std::string message_of(const std::exception_ptr& error);

/// Where callbacks run: on the application's executor, or else on the loop's workers.
struct Dispatcher {
  Loop& loop;
  Executor executor{};
  /// Told what a callback threw.
  std::function<void(std::string message)> on_failure{};

  void dispatch(Job job) const;
  /// Runs a callback on this thread, and keeps its exception from going further.
  void run_guarded(const Job& callback) const noexcept;
};

/// Callbacks that an owner can switch off, so as to destroy what they refer to.
class CallbackScope {
 public:
  /// Runs the callback, unless the scope is closed.
  void run(const Job& callback);
  /// No callback starts from now on. Waits for those that run, unless it is called from one or from the loop.
  void close(const Loop& loop, Duration patience);
  [[nodiscard]] bool running_here();

 private:
  std::mutex mutex_;
  std::condition_variable left_;
  std::vector<std::thread::id> running_;
  bool closed_ = false;
};

/// Runs callbacks one at a time, in order.
class CallbackLane : public std::enable_shared_from_this<CallbackLane> {
 public:
  CallbackLane(std::shared_ptr<const Dispatcher> dispatcher, std::size_t max_bytes)
      : dispatcher_(std::move(dispatcher)), max_bytes_(max_bytes) {}

  /// Queues a callback that holds `bytes` of data. Refuses it when the lane is full, unless `bytes` is zero.
  bool push(Job callback, std::size_t bytes = 0);
  /// Waits for the queue to empty, where that cannot mean waiting for this very thread.
  void flush(Duration patience);

 private:
  struct Queued {
    Job callback;
    std::size_t bytes;
  };
  void dispatch_drain();
  void drain();
  void discard() noexcept;

  std::shared_ptr<const Dispatcher> dispatcher_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::vector<Queued> queue_;
  std::size_t bytes_ = 0;
  bool draining_ = false;
  std::thread::id drainer_;
};

}  // namespace parley::internal
