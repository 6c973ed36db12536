// A loop on Windows watches only sockets. For pipes the reactor does the I/O, and posts its outcome to the loop.
#include <algorithm>
#include <deque>
#include <vector>

#include "client/runtime/poller.hpp"
#include "client/runtime/socket_event_windows.hpp"

namespace parley::internal {
namespace {

bool find_ready(std::span<Interest> interests) {
  std::vector<WSAPOLLFD> entries;
  for (const Interest& interest : interests) {
    const int events = (interest.wanted.read ? POLLRDNORM : 0) | (interest.wanted.write ? POLLWRNORM : 0);
    entries.push_back({static_cast<SOCKET>(interest.descriptor), static_cast<short>(events), 0});
  }
  if (entries.empty() || ::WSAPoll(entries.data(), static_cast<ULONG>(entries.size()), 0) <= 0) return false;
  for (std::size_t at = 0; at < interests.size(); ++at)
    interests[at].found = {.read = (entries[at].revents & ~POLLWRNORM) != 0,
                           .write = (entries[at].revents & ~POLLRDNORM) != 0};
  return true;
}

}  // namespace

/// `WSAPoll` cannot be interrupted, so the wait is for one event, which the sockets and `interrupt` all set.
struct Poller::State {
  std::unique_ptr<void, decltype(&::CloseHandle)> event{::CreateEventW(nullptr, FALSE, FALSE, nullptr), ::CloseHandle};
};

Poller::Poller() : state_(std::make_unique<State>()) {}

Poller::~Poller() = default;

bool Poller::wait(std::span<Interest> interests, std::chrono::milliseconds timeout) noexcept {
  if (find_ready(interests)) return true;
  if (timeout.count() == 0) return false;
  {
    std::deque<SocketEvent> sockets;
    for (const Interest& interest : interests) sockets.emplace_back(interest, state_->event.get());
    const auto milliseconds = static_cast<DWORD>(std::min<std::int64_t>(timeout.count(), INFINITE - 1));
    // In a host that has run out of handles there is no event, so the wait is kept short.
    if (::WaitForSingleObject(state_->event.get(), milliseconds) == WAIT_FAILED) ::Sleep(1);
  }
  return find_ready(interests);
}

void Poller::interrupt() noexcept { ::SetEvent(state_->event.get()); }

}  // namespace parley::internal
