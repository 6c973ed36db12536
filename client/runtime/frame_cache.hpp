#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace parley::internal {

/// Keeps the memory of coroutines that have ended for the next ones, because every call makes the same few. A block may
/// be taken from one cache and given to another, or to none. For one thread at a time.
class FrameCache {
 public:
  FrameCache() = default;
  FrameCache(const FrameCache&) = delete;
  FrameCache& operator=(const FrameCache&) = delete;
  ~FrameCache() { clear(); }

  static void* take(FrameCache* cache, std::size_t bytes) {
    const std::size_t steps = steps_for(bytes);
    if (cache == nullptr || steps >= size_classes || cache->free_[steps] == nullptr) return ::operator new(steps* step);
    --cache->count_;
    return std::exchange(cache->free_[steps], cache->free_[steps]->next);
  }

  static void give(FrameCache* cache, void* block, std::size_t bytes) noexcept {
    const std::size_t steps = steps_for(bytes);
    if (cache == nullptr || steps >= size_classes || cache->count_ >= most_kept) {
      ::operator delete(block);
      return;
    }
    ++cache->count_;
    cache->free_[steps] = new (block) FreeBlock{cache->free_[steps]};
  }

  void clear() noexcept {
    for (FreeBlock*& first : free_)
      while (first != nullptr) ::operator delete(std::exchange(first, first->next));
    count_ = 0;
  }

 private:
  struct FreeBlock {
    FreeBlock* next;
  };

  static constexpr std::size_t step = 128;
  static constexpr std::size_t size_classes = 16;
#ifdef __SANITIZE_ADDRESS__
  // A block that is used again would hide a use of the coroutine that had it before.
  static constexpr std::ptrdiff_t most_kept = 0;
#else
  // The frames of about a hundred calls.
  static constexpr std::ptrdiff_t most_kept = 384;
#endif

  static constexpr std::size_t steps_for(std::size_t bytes) noexcept { return (bytes + step - 1) / step; }

  std::array<FreeBlock*, size_classes> free_{};
  std::ptrdiff_t count_ = 0;
};

}  // namespace parley::internal
