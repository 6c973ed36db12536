#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Parley's paths are UTF-8 on every system. A plain `std::string` would be read in the Windows code page.
namespace parley::internal {

inline std::filesystem::path path_from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string path_to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace parley::internal
