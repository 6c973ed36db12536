#pragma once

#include <atomic>

#include "client/runtime/reactor.hpp"
#include "client/runtime/worker_pool.hpp"

namespace parley::internal {

/// The threads behind every loop of a process. They start on first use, and are joined when the process exits or
/// Parley's code is unloaded. A forked child leaves its parent's scheduler untouched, and makes its own.
class Scheduler {
 public:
  /// Keeps the scheduler from being freed.
  class Use {
   public:
    /// Throws `ConnectionError` if the host has no descriptor or thread to spare.
    Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { --scheduler_.uses_; }

    Scheduler* operator->() const noexcept { return &scheduler_; }

   private:
    Scheduler& scheduler_;
  };

  Scheduler();

  [[nodiscard]] bool inherited() const noexcept { return inherited_; }
  [[nodiscard]] Reactor& reactor() noexcept { return reactor_; }
  [[nodiscard]] WorkerPool& pool() noexcept { return pool_; }

  /// Joins the threads. If something still uses the scheduler, they start again when it next needs them.
  static void shut_down();
  /// Runs in a forked child, while it has one thread.
  static void disown() noexcept;

 private:
  std::atomic<std::size_t> uses_{0};
  bool inherited_ = false;
  Reactor reactor_;
  WorkerPool pool_;
};

}  // namespace parley::internal
