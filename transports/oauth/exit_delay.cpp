#include "transports/oauth/exit_delay.hpp"

#include <atomic>
#include <cstdlib>
#include <thread>

#include "client/runtime/host.hpp"
#include "transports/oauth/fetcher.hpp"

namespace parley::internal {
namespace {

// An atomic and no lock, so that it outlasts static objects and is sound in a forked child.
constinit std::atomic<int> exit_delays{0};

void wait_for_exit_delays() {
  // The request ends by itself. The rest is for a store that hangs.
  const TimePoint deadline = Clock::now() + fetch_timeout + std::chrono::seconds(5);
  constexpr std::chrono::milliseconds too_short_to_notice{5};
  while (exit_delays != 0 && Clock::now() < deadline) std::this_thread::sleep_for(too_short_to_notice);
}

}  // namespace

ExitDelay::ExitDelay() {
  // Exit handlers run in reverse order, so this one comes before that of OpenSSL, which is in use by now.
  static constinit std::atomic<bool> registered{false};
  if (!registered.exchange(true)) {
    std::atexit(wait_for_exit_delays);
    on_fork_in_child([] { exit_delays = 0; });
  }
  ++exit_delays;
}

ExitDelay::~ExitDelay() { --exit_delays; }

}  // namespace parley::internal
