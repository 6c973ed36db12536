#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "parley/content.hpp"

// Binary content as servers really send it. These are pure functions, safe from any thread.
namespace parley {

/// What a file's first bytes say about it.
struct MediaInfo {
  std::string_view type{};  ///< Static text, such as "image/png". Empty unless it is PNG, JPEG, GIF, WebP or PDF.
  std::size_t width = 0;    ///< In pixels. Zero for a PDF file, and for an image that is cut short before it says.
  std::size_t height = 0;
};
MediaInfo inspect_media(std::span<const std::byte> bytes) noexcept;

}  // namespace parley
