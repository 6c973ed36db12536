// std::thread cannot be given a stack size.
#include <pthread.h>

#include <csignal>

#include "client/base/deep_work.hpp"

namespace parley::internal {

bool run_on_new_stack(std::size_t bytes, std::function<void()> work, const std::function<void()>& meanwhile) {
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  // The thread inherits this mask, so that it takes none of the host's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started =
      pthread_attr_setstacksize(&attributes, bytes) == 0 && pthread_create(&thread, &attributes, start, &work) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (!started) return false;
  meanwhile();
  pthread_join(thread, nullptr);
  return true;
}

}  // namespace parley::internal
