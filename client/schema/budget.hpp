#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

#include "client/schema/values.hpp"

namespace parley::internal::schema {

/// The work that one check may do, in steps of some nanoseconds each. Steps, unlike time, give the same verdict on a
/// busy machine.
class Budget {
 public:
  Budget(const Json& value, std::size_t subschemas) : value_(value), left_(base_steps + 4 * subschemas) {}

  /// False when there is not that much left.
  [[nodiscard]] bool spend(std::size_t steps) noexcept {
    if (steps > left_ && !extend(steps)) return false;
    left_ -= steps;
    return true;
  }

  /// A backstop for patterns, some of whose steps scan the whole text unseen. The time runs from the first call.
  [[nodiscard]] bool in_time() noexcept {
    const auto now = std::chrono::steady_clock::now();
    if (!started_) started_ = now;
    return now - *started_ < base_time + extension_.value_or(0) * time_per_step;
  }

 private:
  static constexpr std::size_t base_steps = 200'000;
  static constexpr std::size_t steps_per_weight = 128;
  static constexpr std::chrono::milliseconds base_time{250};
  static constexpr std::chrono::nanoseconds time_per_step{2000};

  /// Few checks need more than the base, so the value is weighed only when one does.
  bool extend(std::size_t needed) noexcept {
    if (extension_) return false;
    extension_ = weigh(value_) * steps_per_weight;
    left_ += *extension_;
    return needed <= left_;
  }

  const Json& value_;
  std::size_t left_;
  std::optional<std::size_t> extension_;
  std::optional<std::chrono::steady_clock::time_point> started_;
};

}  // namespace parley::internal::schema
