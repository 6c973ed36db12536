#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace parley::internal {

/// The end of a text, or all of a shorter one.
inline std::string_view last_bytes(std::string_view text, std::size_t count) noexcept {
  return text.substr(text.size() - std::min(text.size(), count));
}

/// Appends to the end of a stream, of which only the last `count` bytes are kept.
inline void append_to_tail(std::string& tail, std::string_view more, std::size_t count) {
  tail.append(last_bytes(more, count));
  tail.erase(0, tail.size() - std::min(tail.size(), count));
}

}  // namespace parley::internal
