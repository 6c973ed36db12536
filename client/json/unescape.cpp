#include "client/json/unescape.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "client/json/scan.hpp"

namespace parley::internal {
namespace {

constexpr std::array<char, 256> escape_meanings = [] {
  std::array<char, 256> meanings{};
  constexpr std::string_view pairs = "\"\"\\\\//b\bf\fn\nr\rt\t";
  for (std::size_t at = 0; at < pairs.size(); at += 2)
    meanings.at(static_cast<unsigned char>(pairs[at])) = pairs[at + 1];
  return meanings;
}();

constexpr std::uint32_t not_hex = 0xFFFFFFFFU;
constexpr std::array<std::uint32_t, 256> hex_values = [] {
  std::array<std::uint32_t, 256> values{};
  values.fill(not_hex);
  for (std::uint32_t digit = 0; digit < 10; ++digit) values.at('0' + digit) = digit;
  for (std::uint32_t digit = 0; digit < 6; ++digit) values.at('a' + digit) = values.at('A' + digit) = 10 + digit;
  return values;
}();

/// The code unit of a `\uXXXX`. Anything else gives more than 0xFFFF.
std::uint32_t code_unit_at(const char* text) noexcept {
  const auto digit = [&](int at) { return hex_values[static_cast<unsigned char>(text[at])]; };
  return text[0] == '\\' && text[1] == 'u' ? digit(2) << 12U | digit(3) << 8U | digit(4) << 4U | digit(5) : not_hex;
}

char* write_utf8(char* to, std::uint32_t code) noexcept {
  const auto put = [&](std::uint32_t byte) { *to++ = static_cast<char>(byte); };
  const auto follow = [&](unsigned shift) { put(0x80U | (code >> shift & 0x3FU)); };
  if (code < 0x80) {
    put(code);
  } else if (code < 0x800) {
    put(0xC0U | code >> 6U);
    follow(0);
  } else if (code < 0x10000) {
    put(0xE0U | code >> 12U);
    follow(6);
    follow(0);
  } else {
    put(0xF0U | code >> 18U);
    follow(12);
    follow(6);
    follow(0);
  }
  return to;
}

/// Reads an escape of two characters at `from`, if one is there.
bool read_short_escape(Unescaped& at) noexcept {
  const char meaning = escape_meanings[static_cast<unsigned char>(at.from[1])];
  if (at.from[0] != '\\' || meaning == 0) return false;
  *at.to++ = meaning;
  at.from += 2;
  return true;
}

/// Reads a `\uXXXX` at `from`, or a surrogate pair of them, if one is there.
bool read_unicode_escape(Unescaped& at) noexcept {
  std::uint32_t code = code_unit_at(at.from);
  if (code > 0xFFFF) return false;
  at.from += 6;
  if (code >= 0xD800 && code <= 0xDFFF) {
    const std::uint32_t low = code_unit_at(at.from) - 0xDC00;
    const bool paired = code < 0xDC00 && low < 0x400;
    code = paired ? 0x10000 + ((code - 0xD800) << 10U) + low : 0xFFFD;
    at.from += paired ? 6 : 0;
    at.lone_surrogate |= !paired;
  }
  at.to = write_utf8(at.to, code);
  return true;
}

constexpr std::size_t block_size = 4 * StringChunk::size;

/// Moves the plain bytes before `end`, which are at most a block.
void move_plain(Unescaped& at, char* end) noexcept {
  const auto size = static_cast<std::size_t>(end - at.from);
  // A whole block is the quicker copy, once the writing is far enough behind not to reach what is still unread.
  if (at.to + block_size <= at.from) [[likely]] {
    std::memcpy(at.to, at.from, block_size);
  } else if (at.to != at.from) {
    std::memmove(at.to, at.from, size);
  }
  at.to += size;
  at.from = end;
}

}  // namespace

// All the escapes of a block are found at once, so that reading one does not wait for the search for the next.
Unescaped unescape_in_place(char* text) noexcept {
  Unescaped at{text, text};
  for (unsigned non_ascii = 0;;) {
    char* const block = at.from;
    std::uint64_t special = 0;
    for (std::size_t offset = 0; offset < block_size; offset += StringChunk::size) {
      const StringChunk chunk(block + offset);
      special |= std::uint64_t{chunk.special} << offset;
      non_ascii |= chunk.non_ascii;
    }
    while (special != 0) {
      const int place = std::countr_zero(special);
      move_plain(at, block + place);
      // The next place then follows from the mask alone, without waiting for any byte to be loaded.
      if (read_short_escape(at)) [[likely]] {
        special &= ~std::uint64_t{0b11} << place;
        continue;
      }
      do {
        if (!read_short_escape(at) && !read_unicode_escape(at))
          return {at.from, at.to, non_ascii != 0, at.lone_surrogate};
      } while (*at.from == '\\');
      const auto done = static_cast<std::size_t>(at.from - block);
      special = done < block_size ? special >> done << done : 0;
    }
    if (at.from < block + block_size) move_plain(at, block + block_size);
  }
}

}  // namespace parley::internal
