// The grammar of a number: https://www.rfc-editor.org/rfc/rfc8259#section-6
#pragma once

#include <cstdint>
#include <string_view>

namespace parley::internal {

/// The number at the start of some text, which must end in a NUL.
struct NumberToken {
  enum class Form : std::uint8_t { integer, real, no_digits, no_fraction, no_exponent };

  explicit NumberToken(const char* start) noexcept {
    const char* end = start;
    form = scan(end);
    text = {start, end};
  }

  std::string_view text;        ///< Up to the fault, if there is one.
  std::uint64_t magnitude = 0;  ///< Of the part before any point, modulo 2^64.
  Form form;

 private:
  static constexpr bool is_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }
  static bool skip_digits(const char*& at) noexcept {
    const char* const first = at;
    while (is_digit(*at)) ++at;
    return at != first;
  }

  Form scan(const char*& at) noexcept {
    if (*at == '-') ++at;
    if (!is_digit(*at)) return Form::no_digits;
    magnitude = static_cast<unsigned>(*at++ - '0');
    if (magnitude != 0)
      for (; is_digit(*at); ++at) magnitude = magnitude * 10 + static_cast<unsigned>(*at - '0');
    const char* const end_of_integer = at;
    if (*at == '.' && !skip_digits(++at)) return Form::no_fraction;
    if (*at == 'e' || *at == 'E') {
      ++at;
      if (*at == '+' || *at == '-') ++at;
      if (!skip_digits(at)) return Form::no_exponent;
    }
    return at == end_of_integer ? Form::integer : Form::real;
  }
};

/// Whether `number`, whose nearest double is the whole number `magnitude` or its negative, is exactly that.
bool is_exactly(std::string_view number, std::uint64_t magnitude) noexcept;

/// Whether a number is written with neither a point nor an exponent.
constexpr bool is_plain_integer(std::string_view number) noexcept {
  return !number.empty() && number.find_first_of(".eE") == std::string_view::npos;
}

}  // namespace parley::internal
