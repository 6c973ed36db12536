#pragma once

#include <string_view>

namespace parley::internal {

/// Whether the text fits a pattern in which `*` matches anything.
inline bool matches_wildcard(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  // The earliest place for each middle part leaves the most room for the rest.
  for (std::size_t matched = star;;) {
    text.remove_prefix(matched);
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    matched = found + star;
  }
}

}  // namespace parley::internal
