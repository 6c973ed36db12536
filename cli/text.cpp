#include "cli/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>

#include "parley/utf8.hpp"

namespace parley::cli {
namespace {

struct Character {
  std::string_view bytes;
  char32_t code;
};

/// Takes the first character off valid UTF-8.
Character take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const int ones = std::countl_one(lead);
  Character first{text.substr(0, static_cast<std::size_t>(std::max(ones, 1))), lead & (0x7FU >> ones)};
  for (const char byte : first.bytes.substr(1)) first.code = first.code << 6U | (static_cast<char32_t>(byte) & 0x3FU);
  text.remove_prefix(first.bytes.size());
  return first;
}

bool within(char32_t code, std::initializer_list<std::array<char32_t, 2>> ranges) {
  return std::ranges::any_of(ranges, [&](const auto& range) { return range[0] <= code && code <= range[1]; });
}

std::size_t columns_for(char32_t code) {
  if (within(code, {{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}})) return 0;
  const bool wide = within(code, {{0x1100, 0x115F},
                                  {0x2E80, 0xA4CF},
                                  {0xAC00, 0xD7A3},
                                  {0xF900, 0xFAFF},
                                  {0xFF00, 0xFF60},
                                  {0x1F300, 0x1FAFF},
                                  {0x20000, 0x3FFFD}});
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string repaired = repair_utf8(text);
  const auto is_plain = [](char byte) { return (byte >= ' ' && byte <= '~') || byte == '\n'; };
  std::string safe;
  safe.reserve(text.size());
  for (std::string_view rest = repaired; !rest.empty();) {
    const std::string_view plain(rest.begin(), std::ranges::find_if_not(rest, is_plain));
    safe += plain;
    rest.remove_prefix(plain.size());
    if (rest.empty()) break;
    const auto [bytes, code] = take_character(rest);
    if (code == '\r' && rest.starts_with('\n')) continue;
    if (within(code, {{0, 8}, {0xB, 0x1F}, {0x7F, 0x9F}, {0x202A, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF}})) {
      std::array<char, 12> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned>(code));
      safe += escape.data();
    } else {
      safe += bytes;
    }
  }
  return safe;
}

std::string one_line(std::string_view text, std::size_t columns) {
  std::string line = printable(text);
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  if (columns_of(line) <= columns) return line;
  std::string cut;
  std::string_view rest = line;
  for (std::size_t used = 0;;) {
    const auto [bytes, code] = take_character(rest);
    used += columns_for(code);
    if (used >= columns) return cut + "…";
    cut += bytes;
  }
}

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += columns_for(take_character(text).code);
  return columns;
}

std::string brief(const Json& value) { return one_line(value.dump(), 200); }

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return lower;
}

}  // namespace parley::cli
