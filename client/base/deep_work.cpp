#include "client/base/deep_work.hpp"

#include <chrono>
#include <future>

namespace parley::internal {
namespace {

/// Holds the validator's deepest check even in a sanitized build. Only the pages that are used cost memory.
constexpr std::size_t large_stack_allowance = std::size_t{32} << 20U;
/// For the thread's own data, and again for what the deepest level calls.
constexpr std::size_t large_stack_margin = std::size_t{4} << 20U;

}  // namespace

void run_on_large_stack(const std::function<void(const StackLimit&)>& work,
                        const std::function<void()>& while_waiting) {
  std::packaged_task<void()> attempt([&] { work(StackLimit(large_stack_allowance)); });
  std::future<void> outcome = attempt.get_future();
  const auto wait = [&] {
    while (while_waiting && outcome.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      while_waiting();
  };
  if (!run_on_new_stack(large_stack_allowance + large_stack_margin, std::ref(attempt), wait)) throw OutOfStack();
  outcome.get();
}

}  // namespace parley::internal
