#pragma once

#include <chrono>

namespace parley::internal {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;

}  // namespace parley::internal
