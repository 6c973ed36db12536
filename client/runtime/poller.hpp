#pragma once

#include <chrono>
#include <memory>
#include <span>

namespace parley::internal {

/// What can be done with a descriptor without blocking. One that has failed or ended is ready for both.
struct Readiness {
  bool read = false;
  bool write = false;
};

/// One descriptor to wait for.
struct Interest {
  int descriptor = -1;
  Readiness wanted{};
  Readiness found{};
};

/// How the thread that drives a loop waits for that loop's descriptors, and for no others.
class Poller {
 public:
  Poller();
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  ~Poller();

  /// Fills in `found`, and returns whether any is ready. It may return early. One thread at a time.
  bool wait(std::span<Interest> interests, std::chrono::milliseconds timeout) noexcept;
  /// From any thread: makes the present or the next `wait` return.
  void interrupt() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parley::internal
