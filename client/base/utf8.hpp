#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "parley/utf8.hpp"

namespace parley::internal {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// How many bytes at the start of `text` are valid UTF-8.
std::size_t valid_utf8_length(std::string_view text) noexcept;

/// The start of some outside text, as valid UTF-8 and cut to about `bytes`, for a message.
std::string excerpt(std::string_view text, std::size_t bytes = 120);

}  // namespace parley::internal
