#include "client/json/write.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <vector>

#include "client/json/utf8.hpp"

namespace parley::internal {
namespace {

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits;  // NOLINT(*-member-init)
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

bool needs_escape(char byte) noexcept { return static_cast<unsigned char>(byte) < 0x20 || byte == '"' || byte == '\\'; }

// Tests eight bytes at once. In little-endian order, the lowest bit set marks the first byte that needs an escape.
std::uint64_t escapes_in(std::uint64_t word) noexcept {
  constexpr std::uint64_t ones = 0x0101010101010101U;
  const std::uint64_t quotes = word ^ (ones * '"');
  const std::uint64_t backslashes = word ^ (ones * '\\');
  return ((word - ones * 0x20) | (quotes - ones) | (backslashes - ones)) & ~word & (ones * 0x80);
}

char* write_escape(char* out, char byte) noexcept {
  constexpr std::string_view hex = "0123456789abcdef";
  constexpr std::string_view short_forms = "uuuuuuuubtnufruuuuuuuuuuuuuuuuuu";
  const auto code = static_cast<unsigned char>(byte);
  const char form = code < short_forms.size() ? short_forms[code] : byte;
  *out++ = '\\';
  *out++ = form;
  if (form != 'u') return out;
  return std::ranges::copy(std::array{'0', '0', hex[code >> 4U], hex[code & 15U]}, out).out;
}

// `out` has room for six bytes for each one of `text`.
char* write_escaped(char* out, std::string_view text) noexcept {
  std::size_t at = 0;
  while (std::endian::native == std::endian::little && at + 8 <= text.size()) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[at], 8);
    std::memcpy(out, &word, 8);
    const std::uint64_t escapes = escapes_in(word);
    const std::size_t plain = escapes == 0 ? 8 : static_cast<std::size_t>(std::countr_zero(escapes)) / 8;
    at += plain;
    out += plain;
    if (escapes != 0) out = write_escape(out, text[at++]);
  }
  for (const char byte : text.substr(at)) {
    if (needs_escape(byte)) {
      out = write_escape(out, byte);
    } else {
      *out++ = byte;
    }
  }
  return out;
}

}  // namespace

void JsonWriter::value(const Json& json) {
  switch (json.type()) {
    case JsonType::null:
      out_ += "null";
      return;
    case JsonType::boolean:
      out_ += json.as_bool() ? "true" : "false";
      return;
    case JsonType::integer:
    case JsonType::real:
      return number(json);
    case JsonType::string:
      return string(json.as_string());
    case JsonType::array:
      return array(json);
    case JsonType::object:
      return object(json);
  }
}

void JsonWriter::string(std::string_view text) {
  if (valid_utf8_length(text) != text.size()) {
    faithful_ = false;
    return string(repair_utf8(text));
  }
  constexpr std::size_t piece = 512;
  if (text.size() > piece) out_.reserve(out_.size() + text.size() + text.size() / 8 + piece);
  std::array<char, piece * 6 + 2> buffer;  // NOLINT(*-member-init)
  char* end = buffer.data();
  *end++ = '"';
  for (; text.size() > piece; text.remove_prefix(piece), end = buffer.data())
    out_.append(buffer.data(), static_cast<std::size_t>(write_escaped(end, text.substr(0, piece)) - buffer.data()));
  end = write_escaped(end, text);
  *end++ = '"';
  out_.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
}

void JsonWriter::integer(std::int64_t number) { append_number(out_, number); }

void JsonWriter::number(const Json& json) {
  if (json.is_integer()) return json.fits_int() ? integer(json.as_int()) : append_number(out_, json.as_uint());
  if (!std::isfinite(json.as_double())) {
    faithful_ = false;
    return value(nullptr);
  }
  const std::size_t start = out_.size();
  append_number(out_, json.as_double());
  if (out_.find_first_of(".e", start) == std::string::npos) out_ += ".0";
}

void JsonWriter::array(const Json& json) {
  out_ += '[';
  ++depth_;
  for (const Json& item : json) {
    next_line(&item != json.begin());
    value(item);
  }
  --depth_;
  if (!json.empty()) next_line(false);
  out_ += ']';
}

void JsonWriter::object(const Json& json) {
  out_ += '{';
  ++depth_;
  const auto members = json.members();
  if (options_.sort_keys) {
    std::vector<Json::Member> sorted(members.begin(), members.end());
    std::ranges::sort(sorted, {}, &Json::Member::key);
    for (const Json::Member& each : sorted) member(each, &each == sorted.data());
  } else {
    for (const Json::Member& each : members) member(each, &each == members.data());
  }
  --depth_;
  if (!json.empty()) next_line(false);
  out_ += '}';
}

void JsonWriter::member(const Json::Member& member, bool first) {
  next_line(!first);
  string(member.key);
  out_ += ':';
  if (options_.indent != 0) out_ += ' ';
  value(member.value);
}

void JsonWriter::next_line(bool after_comma) {
  if (after_comma) out_ += ',';
  if (options_.indent != 0) out_.append("\n").append(depth_ * options_.indent, ' ');
}

}  // namespace parley::internal

std::string parley::Json::dump(const DumpOptions& options) const {
  std::string text;
  internal::JsonWriter(text, options).value(*this);
  return text;
}
