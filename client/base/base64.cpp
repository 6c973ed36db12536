// Our own, because `parley::core` links no OpenSSL, and Boost offers base64 only as a slow iterator or a detail.
#include <array>
#include <cstdint>

#include "parley/content.hpp"
#include "parley/error.hpp"

namespace parley {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint32_t not_a_digit = 0xFFFFFFFFU;

constexpr std::array<std::uint32_t, 256> base64_values = [] {
  std::array<std::uint32_t, 256> values{};
  values.fill(not_a_digit);
  for (std::uint32_t value = 0; value < 64; ++value)
    values.at(static_cast<unsigned char>(base64_digits[value])) = value;
  values['-'] = 62;
  values['_'] = 63;
  return values;
}();

std::uint32_t digit_value(char digit) noexcept { return base64_values[static_cast<unsigned char>(digit)]; }

[[noreturn]] void throw_not_base64(const std::string& why) {
  throw ValidationError("the data is not base64", {{"", why}});
}

}  // namespace

Bytes decode_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("=\r\n ") + 1);
  Bytes bytes(text.size() / 4 * 3 + 2);
  std::byte* out = bytes.data();
  std::uint32_t bits = 0;
  unsigned held = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (; held == 0 && at + 4 < text.size(); at += 4) {
      const std::uint32_t group = digit_value(text[at]) << 18U | digit_value(text[at + 1]) << 12U |
                                  digit_value(text[at + 2]) << 6U | digit_value(text[at + 3]);
      if (group >> 24U != 0) break;
      for (const unsigned shift : {16U, 8U, 0U}) *out++ = static_cast<std::byte>(group >> shift);
    }
    if (text[at] == '\n' || text[at] == '\r' || text[at] == ' ') continue;
    if (digit_value(text[at]) == not_a_digit) throw_not_base64("has a stray character at offset " + std::to_string(at));
    bits = bits << 6U | digit_value(text[at]);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    *out++ = static_cast<std::byte>(bits >> held);
  }
  if (held == 6) throw_not_base64("is cut short");
  bytes.resize(static_cast<std::size_t>(out - bytes.data()));
  return bytes;
}

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view three = bytes.substr(at, 3);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < three.size(); ++k)
      group |= std::uint32_t{static_cast<unsigned char>(three[k])} << (16 - 8 * k);
    for (std::size_t k = 0; k <= three.size(); ++k) text[at / 3 * 4 + k] = base64_digits[group >> (18 - 6 * k) & 63U];
  }
  return text;
}

}  // namespace parley
