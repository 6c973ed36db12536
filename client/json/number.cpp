#include "client/json/number.hpp"

namespace parley::internal {

// The two are so close that they are equal if their digits are, leaving out the zeros at either end.
bool is_exactly(std::string_view number, std::uint64_t magnitude) noexcept {
  while (magnitude != 0 && magnitude % 10 == 0) magnitude /= 10;
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  for (std::size_t end = mantissa.find_last_of("123456789") + 1; end != 0; --end) {
    const char digit = mantissa[end - 1];
    if (digit == '.' || digit == '-') continue;
    if (static_cast<unsigned>(digit - '0') != magnitude % 10) return false;
    magnitude /= 10;
  }
  return magnitude == 0;
}

}  // namespace parley::internal
