// std::thread cannot be given a stack size.
#include <windows.h>

#include "client/base/deep_work.hpp"

namespace parley::internal {
namespace {

DWORD WINAPI start_deep_work(void* function) {
  (*static_cast<std::function<void()>*>(function))();
  return 0;
}

}  // namespace

bool run_on_new_stack(std::size_t bytes, std::function<void()> work, const std::function<void()>& meanwhile) {
  HANDLE thread = CreateThread(nullptr, bytes, start_deep_work, &work, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == nullptr) return false;
  meanwhile();
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
  return true;
}

}  // namespace parley::internal
