#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Letter case and white space as protocols mean them. <cctype> would follow the host's locale.
namespace parley::internal {

constexpr char lower_ascii(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_ascii);
  return lower;
}

inline bool equal_ignoring_case(std::string_view left, std::string_view right) noexcept {
  const auto same = [](char one, char other) { return one == other || lower_ascii(one) == lower_ascii(other); };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), same);
}

constexpr bool is_space(char letter) noexcept {
  return letter <= ' ' && (letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n');
}

/// Without the spaces, tabs and line breaks at either end.
constexpr std::string_view trim_space(std::string_view text) noexcept {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether a character is a letter, a digit, or one of `marks`.
constexpr bool is_alphanumeric_or(char character, std::string_view marks) noexcept {
  const char lower = lower_ascii(character);
  return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') ||
         marks.find(character) != std::string_view::npos;
}

/// Whether a character may be part of a header's name, or of any other HTTP token.
constexpr bool is_token_character(char character) noexcept { return is_alphanumeric_or(character, "-_.!#$%&'*+^`|~"); }

}  // namespace parley::internal
