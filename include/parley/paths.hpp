#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Parley's paths are UTF-8 on every system. `std::filesystem` would read a plain string in the Windows code page.
namespace parley {

/// The path that this text names.
inline std::filesystem::path path_from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

/// The text for a path, as Parley's functions take it.
inline std::string path_to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace parley
