#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <random>

#include "client/runtime/loop.hpp"

namespace parley::internal {

/// How long to wait before opening an event stream again.
class StreamBackoff {
 public:
  /// `retry` is the server's wish, which holds exactly unless it makes a tight loop of streams that bring nothing.
  std::chrono::milliseconds next(std::optional<std::chrono::milliseconds> retry, bool opened, bool fruitful) {
    using std::chrono::milliseconds;
    if (fruitful) fruitless_ = 0;
    const milliseconds longest = std::min(milliseconds(250 << std::min(fruitless_++, 10)), milliseconds(30'000));
    if (retry && opened && (*retry >= milliseconds(100) || fruitless_ <= 3)) return *retry;
    const milliseconds jittered(std::uniform_int_distribution(longest.count() / 2, longest.count())(random_));
    return std::max(jittered, retry.value_or(jittered));
  }

 private:
  int fruitless_ = 0;
  std::minstd_rand random_{static_cast<std::minstd_rand::result_type>(Clock::now().time_since_epoch().count())};
};

}  // namespace parley::internal
