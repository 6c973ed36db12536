#include "client/base/percent.hpp"

#include <charconv>
#include <optional>

#include "client/base/ascii.hpp"

namespace parley::internal {
namespace {

/// The byte that an escape such as `%2F` at the start of `text` stands for.
std::optional<char> leading_escape(std::string_view text) {
  if (text.size() < 3 || text.front() != '%') return std::nullopt;
  unsigned char byte = 0;
  if (std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace

std::string percent_encoded(std::string_view text, std::string_view kept) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char character : text) {
    if (is_alphanumeric_or(character, kept)) {
      encoded += character;
    } else {
      const auto byte = static_cast<unsigned char>(character);
      encoded += {'%', hex[byte >> 4U], hex[byte & 15U]};
    }
  }
  return encoded;
}

std::string percent_encoded_uri(std::string_view text) {
  std::string encoded;
  for (; !text.empty(); text.remove_prefix(1))
    encoded += leading_escape(text) ? "%" : percent_encoded(text.substr(0, 1), "-._~:/?#[]@!$&'()*+,;=");
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<char> escaped = leading_escape(text);
    decoded += escaped.value_or(text.front());
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace parley::internal
