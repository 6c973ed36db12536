#include "client/json/number.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace parley::internal {
namespace {

std::string_view without_exponent(std::string_view number) noexcept {
  return number.substr(0, number.find_first_of("eE"));
}

}  // namespace

double out_of_range_value(std::string_view number) noexcept {
  const std::string_view mantissa = without_exponent(number);
  std::string_view written_exponent = number.substr(std::min(mantissa.size() + 1, number.size()));
  if (written_exponent.starts_with('+')) written_exponent.remove_prefix(1);
  double exponent = 0;
  const char* const end = written_exponent.data() + written_exponent.size();
  if (std::from_chars(written_exponent.data(), end, exponent).ec == std::errc::result_out_of_range)
    exponent = (written_exponent.starts_with('-') ? -1 : 1) * std::numeric_limits<double>::max();
  const auto point = static_cast<double>(std::min(mantissa.find('.'), mantissa.size()));
  const auto first_digit = static_cast<double>(mantissa.find_first_of("123456789"));
  const double size = point - first_digit + exponent > 0 ? std::numeric_limits<double>::infinity() : 0.0;
  return number.starts_with('-') ? -size : size;
}

// The two are so close that they are equal if their digits are, leaving out the zeros at either end.
bool is_exactly(std::string_view number, std::uint64_t magnitude) noexcept {
  while (magnitude != 0 && magnitude % 10 == 0) magnitude /= 10;
  const std::string_view mantissa = without_exponent(number);
  for (std::size_t end = mantissa.find_last_of("123456789") + 1; end != 0; --end) {
    const char digit = mantissa[end - 1];
    if (digit == '.' || digit == '-') continue;
    if (static_cast<unsigned>(digit - '0') != magnitude % 10) return false;
    magnitude /= 10;
  }
  return magnitude == 0;
}

}  // namespace parley::internal
