#include <poll.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "client/base/descriptor_posix.hpp"
#include "client/runtime/poller.hpp"

#ifdef PARLEY_LINUX_CALLS
#include <sys/eventfd.h>
#endif

namespace parley::internal {

struct Poller::State {
  Descriptor wake_reader;
  Descriptor wake_writer;  ///< Not open if the reader is an eventfd, which is quicker to make than a pipe.
  std::vector<pollfd> entries;
};

Poller::Poller() : state_(std::make_unique<State>()) {
#ifdef PARLEY_LINUX_CALLS
  state_->wake_reader = Descriptor(::eventfd(0, EFD_CLOEXEC));
#else
  if (std::array<int, 2> ends{}; open_pipe(ends)) {
    state_->wake_reader = Descriptor(ends[0]);
    state_->wake_writer = Descriptor(ends[1]);
  }
#endif
}

Poller::~Poller() = default;

bool Poller::wait(std::span<Interest> interests, std::chrono::milliseconds timeout) noexcept {
  std::vector<pollfd>& entries = state_->entries;
  entries.clear();
  for (const Interest& interest : interests) {
    const int events = (interest.wanted.read ? POLLIN : 0) | (interest.wanted.write ? POLLOUT : 0);
    entries.push_back({interest.descriptor, static_cast<short>(events), 0});
  }
  const int wake = state_->wake_reader.get();
  entries.push_back({wake, POLLIN, 0});

  // In a host that has run out of descriptors nothing can interrupt the wait, so it is kept short.
  const std::chrono::milliseconds longest(wake >= 0 ? std::numeric_limits<int>::max() : 1);
  int ready =
      ::poll(entries.data(), static_cast<nfds_t>(entries.size()), static_cast<int>(std::min(timeout, longest).count()));
  if (std::array<char, 64> bytes; entries.back().revents != 0 && ::read(wake, bytes.data(), bytes.size()) > 0) --ready;
  if (ready <= 0) return false;

  for (std::size_t at = 0; at < interests.size(); ++at)
    interests[at].found = {.read = (entries[at].revents & ~POLLOUT) != 0,
                           .write = (entries[at].revents & ~POLLIN) != 0};
  return true;
}

void Poller::interrupt() noexcept {
  const Descriptor& end = state_->wake_writer.get() >= 0 ? state_->wake_writer : state_->wake_reader;
  const std::uint64_t one = 1;
  [[maybe_unused]] const ssize_t written = ::write(end.get(), &one, sizeof one);
}

}  // namespace parley::internal
