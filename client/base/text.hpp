#pragma once

#include <string>
#include <string_view>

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

/// Outside text, cut short and in JSON quotes, so that it cannot pass for our own words in a message.
std::string in_quotes(std::string_view text);

}  // namespace parley::internal
