#pragma once

#include <algorithm>
#include <chrono>

#include "client/base/clock.hpp"

namespace parley::internal {

/// Spaces out attempts at something that keeps failing. One that lasts twice the longest gap starts afresh.
class Backoff {
 public:
  using Delay = std::chrono::milliseconds;

  /// Records an attempt, and returns how long to wait before making it.
  Delay next(TimePoint now) noexcept {
    if (now - last_ > 2 * longest) gap_ = Delay(0);
    // The clock's low digits are jitter enough to keep many clients from moving in step.
    const Delay jitter = gap_ * (now.time_since_epoch().count() % 251) / 1000;
    const Delay wait = std::max(Delay(0), std::chrono::ceil<Delay>(last_ + gap_ - jitter - now));
    last_ = now + wait;
    gap_ = std::clamp(gap_ * 2, shortest, longest);
    return wait;
  }

 private:
  static constexpr Delay shortest{100};
  static constexpr Delay longest{10'000};
  TimePoint last_{};
  Delay gap_{0};
};

}  // namespace parley::internal
