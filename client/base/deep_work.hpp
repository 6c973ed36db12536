// Recursion whose depth the input decides, on a caller's thread that may have as little as 128 KiB of stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>

namespace parley::internal {

/// Thrown by `StackLimit::check`.
struct OutOfStack : std::runtime_error {
  OutOfStack() : std::runtime_error("the value is nested too deeply") {}
};

/// How far down the current thread's stack some work may go.
class StackLimit {
 public:
  /// Allows `bytes` from here.
  explicit StackLimit(std::size_t bytes) noexcept : floor_(here() - bytes) {}

  /// Throws `OutOfStack` unless `bytes` are left.
  void check(std::size_t bytes = 0) const {
    if (here() < floor_ + bytes) throw OutOfStack();
  }

 private:
  // Not a local's address, because AddressSanitizer moves locals off the stack.
  static std::uintptr_t here() noexcept { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

  std::uintptr_t floor_;
};

/// What work may take of its caller's stack. Of 128 KiB, 32 are the caller's, and 72 are for what the deepest level
/// calls: PCRE2, or a walk over a whole value.
inline constexpr std::size_t callers_stack_allowance = std::size_t{24} << 10U;

/// Runs `work` on a thread with a large stack that lasts only for this call. Meanwhile the calling thread runs
/// `while_waiting`, which must not throw, every millisecond. Throws what `work` throws, and `OutOfStack` if there is no
/// thread to be had.
void run_on_large_stack(const std::function<void(const StackLimit&)>& work,
                        const std::function<void()>& while_waiting = {});

/// Runs `work`, which checks its limit at each level. Nearly all work ends within the caller's allowance. Work that
/// does not is run again from its start, on a large stack. Throws `OutOfStack` if even that is not enough.
void run_deep_work(const auto& work) {
  try {
    work(StackLimit(callers_stack_allowance));
  } catch (const OutOfStack&) {
    run_on_large_stack(work);
  }
}

/// Runs `work` on a new thread with this much stack, and `meanwhile` on this one, then joins. Neither may throw. False,
/// with neither run, if the system has no thread to give.
bool run_on_new_stack(std::size_t bytes, std::function<void()> work, const std::function<void()>& meanwhile);

}  // namespace parley::internal
