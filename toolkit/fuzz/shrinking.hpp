#pragma once

#include <cstddef>
#include <vector>

#include "parley/json.hpp"

namespace parley::internal::fuzz {

/// Values that are a step simpler than this one, the boldest first. Parts that equal those of `plain` are left alone.
std::vector<Json> simpler_values(const Json& value, const Json& plain);

/// Lists that lack a run of the items, the boldest first.
template <class Item>
std::vector<std::vector<Item>> shorter_lists(const std::vector<Item>& list) {
  // Past this many pieces only the end is tried, so that a long list has few candidates.
  constexpr std::size_t max_pieces = 8;
  std::vector<std::vector<Item>> lists;
  for (std::size_t length = list.size(); length > 0; length /= 2) {
    const std::size_t pieces = list.size() / length;
    for (std::size_t piece = 0; piece < (pieces <= max_pieces ? pieces : 1); ++piece) {
      std::vector<Item>& shorter = lists.emplace_back(list);
      const auto end = shorter.end() - static_cast<std::ptrdiff_t>(piece * length);
      shorter.erase(end - static_cast<std::ptrdiff_t>(length), end);
    }
  }
  return lists;
}

}  // namespace parley::internal::fuzz
