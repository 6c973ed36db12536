#include <pthread.h>

#include <csignal>

#include "client/base/on_exit.hpp"
#include "client/runtime/host.hpp"

namespace parley::internal {

// A thread starts with its creator's mask, so there is no moment at which a signal could reach it.
std::thread start_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const OnExit restore([&] { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });
  return std::thread(std::move(body));
}

void on_fork_in_child(void (*action)()) noexcept { ::pthread_atfork(nullptr, nullptr, action); }

}  // namespace parley::internal
