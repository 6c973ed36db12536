#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "client/base/ascii.hpp"

// Percent-encoding: https://www.rfc-editor.org/rfc/rfc3986#section-2.1
namespace parley::internal {

/// Encodes every byte but letters, digits and those in `kept`.
inline std::string percent_encoded(std::string_view text, std::string_view kept = "-._~") {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char character : text) {
    const char lower = lower_ascii(character);
    const auto byte = static_cast<unsigned char>(character);
    if ((lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') || kept.find(character) != kept.npos) {
      encoded += character;
    } else {
      encoded += {'%', hex[byte >> 4U], hex[byte & 15U]};
    }
  }
  return encoded;
}

/// A `%` without two hex digits stays as it is.
inline std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 3 && text.front() == '%' &&
                         std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escaped ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace parley::internal
