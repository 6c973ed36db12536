#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>

namespace parley::internal::values {

/// Seeded choices. The standard's distributions are not used, since their results differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From 0 to `count` - 1.
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(engine_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  /// There must be at least one item.
  auto pick(const auto& items) { return items[below(std::size(items))]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace parley::internal::values
