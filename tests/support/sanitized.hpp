#pragma once

namespace parley::test {

/// Tests that fork are left out under a sanitizer: the child may find a lock in its allocator held for ever.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace parley::test
