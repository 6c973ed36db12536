#pragma once

#include <algorithm>
#include <string>

namespace parley::internal {

/// `reserve` for a text that keeps growing. libc++ reserves no more than it is asked to, which would copy the whole
/// text for each piece.
inline void reserve_growing(std::string& text, std::size_t size) {
  if (size > text.capacity()) text.reserve(std::max(size, 2 * text.capacity()));
}

}  // namespace parley::internal
