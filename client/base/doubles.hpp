#pragma once

// A namespace of our own keeps a host's other version of fast_float apart from this one.
#define fast_float parley_fast_float
#include <fast_float/fast_float.h>
#undef fast_float

#include <string_view>

namespace parley::internal {

/// A number, and the text that follows it.
struct LeadingDouble {
  double value = 0;  ///< The nearest. Beyond the range of a double, that is zero or infinity.
  std::string_view rest;
};

/// Reads the number that the text starts with. If there is none, all of the text is left. libc++ has no
/// `std::from_chars` for doubles before version 20 and macOS 26.
inline LeadingDouble leading_double(std::string_view text) noexcept {
  double value = 0;
  const char* const end = text.data() + text.size();
  const char* const rest = parley_fast_float::from_chars(text.data(), end, value).ptr;
  return {value, {rest, end}};
}

}  // namespace parley::internal
