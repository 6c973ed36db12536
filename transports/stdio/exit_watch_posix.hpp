#pragma once

#include <sys/types.h>

#include "transports/stdio/child.hpp"

namespace parley::internal {

/// Reaps a child process, and tells its loop how it ended. It lasts until then, even with no owner.
class ExitWatch : public std::enable_shared_from_this<ExitWatch> {
 public:
  using Report = std::function<void(const ExitStatus&)>;

  /// On the loop.
  static std::shared_ptr<ExitWatch> start(Loop& loop, pid_t pid, Report on_exit);
  ExitWatch(Loop& loop, pid_t pid, Report on_exit);

  /// On the loop: the process has closed its streams, so it is probably about to exit.
  void expect_exit();

 private:
  /// False if the loop must go on checking by itself.
  bool hand_to_reactor();
  void wait_in_reactor(Reactor& reactor);
  void check_after(std::chrono::milliseconds delay);

  const std::shared_ptr<Loop> loop_;
  const pid_t pid_;
  const Report on_exit_;
  Timer timer_;
  [[maybe_unused]] bool reactor_refused_ = false;
};

}  // namespace parley::internal
