#pragma once

#include <algorithm>

#include "client/base/clock.hpp"

namespace parley::internal {

/// Spaces out attempts at something that keeps failing. One that lasts twice the longest gap starts afresh.
class Backoff {
 public:
  using Delay = std::chrono::milliseconds;

  /// For connections: a passing fault costs next to nothing, and a server that is down is tried six times a minute.
  Backoff() noexcept : Backoff(Delay(100), Delay(10'000)) {}
  Backoff(Delay shortest, Delay longest) noexcept : shortest_(shortest), longest_(longest) {}

  /// Records an attempt, and returns how long to wait before making it.
  Delay next(TimePoint now) noexcept {
    if (now - last_ > 2 * longest_) gap_ = Delay(0);
    // The clock's low digits are jitter enough to keep many clients from moving in step.
    const Delay jitter = gap_ * (now.time_since_epoch().count() % 251) / 1000;
    const Delay wait = std::max(Delay(0), std::chrono::ceil<Delay>(last_ + gap_ - jitter - now));
    last_ = now + wait;
    gap_ = std::clamp(gap_ * 2, shortest_, longest_);
    return wait;
  }

 private:
  Delay shortest_;
  Delay longest_;
  TimePoint last_{};
  Delay gap_{0};
};

}  // namespace parley::internal
