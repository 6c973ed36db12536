#include "client/schema/budget.hpp"

#include <algorithm>
#include <utility>

#include "client/schema/values.hpp"

namespace parley::internal::schema {
namespace {

/// Lets each part of a value be tried against a union of a hundred alternatives.
constexpr std::size_t steps_per_weight = 128;
/// These two are a hundred times what the steps should take, so that a busy machine does not reach them.
constexpr std::chrono::milliseconds base_time{250};
constexpr std::chrono::nanoseconds time_per_step{2000};
/// What `Schema::validate` promises.
constexpr std::chrono::milliseconds between_questions{1};

}  // namespace

bool Budget::spend_from_reserve(std::size_t steps) noexcept {
  reserve_ += std::exchange(slice_, 0);
  // Few checks need more than the base, so the value is weighed only when one does.
  if (steps > reserve_ && !extension_) {
    extension_ = weigh(value_) * steps_per_weight;
    reserve_ += *extension_;
  }
  if (steps > reserve_ || !caller_goes_on()) return false;
  reserve_ -= steps;
  slice_ = std::min(reserve_, slice_steps);
  reserve_ -= slice_;
  return true;
}

bool Budget::in_time() noexcept {
  const Time now = std::chrono::steady_clock::now();
  if (!started_) started_ = now;
  if (now >= next_question_) {
    next_question_ = now + between_questions;
    if (!caller_goes_on()) return false;
  }
  return now - *started_ < base_time + extension_.value_or(0) * time_per_step;
}

bool Budget::caller_goes_on() noexcept {
  caller_gave_up_ = caller_gave_up_ || (give_up_ && give_up_());
  return !caller_gave_up_;
}

}  // namespace parley::internal::schema
