#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

#include "parley/json.hpp"

namespace parley::internal::schema {

/// The work that one check may do, in steps of some nanoseconds each. Steps, unlike time, give the same verdict on a
/// busy machine. They are handed out in slices, and between two slices the caller is asked whether to give up.
class Budget {
 public:
  /// `value` and `give_up`, which may be empty, must outlive the budget.
  Budget(const Json& value, std::size_t subschemas, const std::function<bool()>& give_up) noexcept
      : value_(value), give_up_(give_up), reserve_(base_steps - slice_steps + steps_per_subschema * subschemas) {}

  /// False when there is not that much left, or the caller gave up.
  [[nodiscard]] bool spend(std::size_t steps) noexcept {
    if (steps > slice_) return spend_from_reserve(steps);
    slice_ -= steps;
    return true;
  }

  /// A backstop for patterns, some of whose steps scan text unseen. The time runs from the first call.
  [[nodiscard]] bool in_time() noexcept;

  [[nodiscard]] bool caller_gave_up() const noexcept { return caller_gave_up_; }

 private:
  using Time = std::chrono::steady_clock::time_point;

  /// A few milliseconds, which is enough for any small value under a sound schema.
  static constexpr std::size_t base_steps = 200'000;
  /// Lets a small value visit every part of a large schema.
  static constexpr std::size_t steps_per_subschema = 4;
  /// Under a millisecond of the slowest steps.
  static constexpr std::size_t slice_steps = 25'000;

  bool spend_from_reserve(std::size_t steps) noexcept;
  bool caller_goes_on() noexcept;

  const Json& value_;
  const std::function<bool()>& give_up_;
  std::size_t slice_ = slice_steps;
  std::size_t reserve_;
  std::optional<std::size_t> extension_;
  std::optional<Time> started_;
  Time next_question_;
  bool caller_gave_up_ = false;
};

}  // namespace parley::internal::schema
