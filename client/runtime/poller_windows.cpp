// Windows cannot wait for a pipe to be ready. There the reactor does the I/O, and posts its outcome to the loop.
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "client/runtime/poller.hpp"

namespace parley::internal {

struct Poller::State {
  std::mutex mutex;
  std::condition_variable changed;
  bool interrupted = false;
};

Poller::Poller() : state_(std::make_unique<State>()) {}

Poller::~Poller() = default;

bool Poller::wait([[maybe_unused]] std::span<Interest> interests, std::chrono::milliseconds timeout) noexcept {
  assert(interests.empty());
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, timeout, [&] { return std::exchange(state_->interrupted, false); });
  return false;
}

void Poller::interrupt() noexcept {
  const std::lock_guard lock(state_->mutex);
  state_->interrupted = true;
  state_->changed.notify_one();
}

}  // namespace parley::internal
