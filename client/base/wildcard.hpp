#pragma once

#include <cstdint>
#include <string_view>

namespace parley::internal {

enum class QuestionMark : std::uint8_t { literal, any_character };

/// Whether the text fits a pattern in which `*` matches anything.
inline bool matches_wildcard(std::string_view pattern, std::string_view text,
                             QuestionMark mark = QuestionMark::literal) {
  std::size_t at = 0;
  // After a mismatch only the last star need take one more character.
  std::size_t star = std::string_view::npos;
  std::size_t star_end = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      star_end = position;
    } else if (at < pattern.size() &&
               ((mark == QuestionMark::any_character && pattern[at] == '?') || pattern[at] == text[position])) {
      ++at;
      ++position;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      position = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace parley::internal
