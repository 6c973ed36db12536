#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// The parts, one after another.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

/// The items, with `separator` between them.
template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    text.append(first ? "" : separator).append(item);
    first = false;
  }
  return text;
}

/// The parts of `text` between any of the `separators`, without the empty ones. They last as long as `text`.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at = text.find_first_not_of(separators, at + parts.back().size());
  }
  return parts;
}

/// Whether the text is one of the words.
inline bool is_among(std::string_view text, std::initializer_list<std::string_view> words) noexcept {
  return std::ranges::find(words, text) != words.end();
}

/// Outside text, cut short and in JSON quotes, so that it cannot pass for our own words in a message.
std::string in_quotes(std::string_view text);

}  // namespace parley::internal
