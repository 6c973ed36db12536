#include "client/json/write.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "client/base/growth.hpp"
#include "client/base/utf8.hpp"
#include "client/json/scan.hpp"

namespace parley::internal {
namespace {

constexpr std::size_t longest_number = 32;
constexpr std::size_t longest_escape = 6;
/// Long text is escaped a piece at a time, so that room for the worst case stays small.
constexpr std::size_t string_piece = 1024;
/// How far ahead of the text the buffer is filled, and how much of it is kept for the next message.
constexpr std::size_t writer_step = 4096;

constexpr std::array<bool, 256> is_plain_ascii = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = 0; byte < 128; ++byte) plain.at(byte) = !is_special(static_cast<char>(byte));
  return plain;
}();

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

// Writes whole chunks, so it needs a chunk of spare room.
char* write_escaped(char* out, std::string_view text, unsigned& non_ascii) noexcept {
  while (text.size() >= StringChunk::size) {
    const StringChunk chunk(text.data());
    non_ascii |= chunk.non_ascii;
    std::memcpy(out, text.data(), StringChunk::size);
    if (chunk.special == 0) {
      out += StringChunk::size;
      text.remove_prefix(StringChunk::size);
    } else {
      out = write_escape(out + chunk.plain(), text[chunk.plain()]);
      text.remove_prefix(chunk.plain() + 1);
    }
  }
  for (const char byte : text) {
    if (is_plain_ascii[static_cast<unsigned char>(byte)]) [[likely]] {
      *out++ = byte;
    } else if (is_special(byte)) {
      out = write_escape(out, byte);
    } else {
      *out++ = byte;
      non_ascii = 1;
    }
  }
  return out;
}

/// Copies text of one to two words as its first and its last word, and returns whether it is all plain ASCII.
template <class Word>
bool copy_as_two_words(std::string_view text, char* out) noexcept {
  const std::size_t last = text.size() - sizeof(Word);
  Word front = 0;
  Word back = 0;
  std::memcpy(&front, text.data(), sizeof front);
  std::memcpy(&back, text.data() + last, sizeof back);
  std::memcpy(out, &front, sizeof front);
  std::memcpy(out + last, &back, sizeof back);
  std::array<Word, StringChunk::size / sizeof(Word)> words{};
  for (std::size_t at = 0; at < words.size(); ++at) words[at] = at % 2 == 0 ? front : back;
  const StringChunk chunk(reinterpret_cast<const char*>(words.data()));
  return (chunk.special | chunk.non_ascii) == 0;
}

/// Most strings are keys and names, which need neither a loop nor an escape. False for any other.
bool copy_short_and_plain(std::string_view text, char* out) noexcept {
  if (text.size() > StringChunk::size || text.size() < sizeof(std::uint16_t)) return false;
  if (text.size() >= sizeof(std::uint64_t)) return copy_as_two_words<std::uint64_t>(text, out);
  if (text.size() >= sizeof(std::uint32_t)) return copy_as_two_words<std::uint32_t>(text, out);
  return copy_as_two_words<std::uint16_t>(text, out);
}

[[gnu::noinline]] std::vector<const Json::Member*> sorted_by_key(const Json& object) {
  std::vector<const Json::Member*> sorted;
  sorted.reserve(object.size());
  for (const Json::Member& member : object.members()) sorted.push_back(&member);
  std::ranges::sort(sorted, {}, &Json::Member::key);
  return sorted;
}

}  // namespace

void JsonWriter::value(const Json& json) {
  if (json.is_string()) {
    string(json.string_or({}));
  } else if (json.is_object()) {
    open('{');
    if (options_.sort_keys) {
      sorted_members(json);
    } else {
      members(json);
    }
    --depth_;
    close('}');
  } else if (json.is_array()) {
    open('[');
    for (const Json& item : json) {
      next_line();
      value(item);
      raw(",");
    }
    --depth_;
    close(']');
  } else {
    scalar(json);
  }
}

void JsonWriter::members(const Json& object) {
  for (const Json::Member& member : object.members()) {
    key(member.key);
    value(member.value);
    raw(",");
  }
}

// This and `scalar` are not inlined, because they would add to every frame of the recursion above.
[[gnu::noinline]] void JsonWriter::sorted_members(const Json& object) {
  for (const Json::Member* member : sorted_by_key(object)) {
    key(member->key);
    value(member->value);
    raw(",");
  }
}

void JsonWriter::key(std::string_view name) {
  next_line();
  string(name);
  raw(":");
  if (options_.indent != 0) raw(" ");
}

void JsonWriter::open(char bracket) {
  *room(1) = bracket;
  ++size_;
  ++depth_;
}

void JsonWriter::close(char bracket) {
  if (text().ends_with(',')) {
    --size_;
    next_line();
  }
  *room(1) = bracket;
  ++size_;
}

void JsonWriter::next_line() {
  if (options_.indent == 0) return;
  raw("\n");
  const std::size_t spaces = depth_ * options_.indent;
  std::memset(room(spaces), ' ', spaces);
  size_ += spaces;
}

void JsonWriter::string(std::string_view text) {
  char* const out = room(StringChunk::size + 2);
  if (!copy_short_and_plain(text, out + 1)) {
    any_string(text);
    return;
  }
  out[0] = out[text.size() + 1] = '"';
  size_ += text.size() + 2;
}

[[gnu::noinline]] void JsonWriter::any_string(std::string_view text) {
  const std::size_t start = size_;
  if (text.size() > writer_step) reserve_growing(buffer_, size_ + text.size() + text.size() / 8 + 2 * writer_step);
  unsigned non_ascii = 0;
  std::size_t at = 0;
  do {
    const std::string_view piece(text.data() + at, std::min(text.size() - at, string_piece));
    char* out = room(piece.size() * longest_escape + StringChunk::size);
    if (at == 0) *out++ = '"';
    out = write_escaped(out, piece, non_ascii);
    *out = '"';
    size_ = static_cast<std::size_t>(out - buffer_.data());
    at += piece.size();
  } while (at < text.size());
  ++size_;

  if (non_ascii == 0 || valid_utf8_length(text) == text.size()) return;
  faithful_ = false;
  size_ = start;
  string(repair_utf8(text));
}

void JsonWriter::integer(std::int64_t number) {
  char* out = room(longest_number);
  size_ += static_cast<std::size_t>(std::to_chars(out, out + longest_number, number).ptr - out);
}

[[gnu::noinline]] void JsonWriter::scalar(const Json& json) {
  if (json.is_null()) {
    raw("null");
  } else if (json.is_bool()) {
    raw(json.as_bool() ? std::string_view("true") : std::string_view("false"));
  } else if (!json.is_integer()) {
    real(json);
  } else if (json.fits_int()) {
    integer(json.as_int());
  } else {
    raw(std::to_string(json.as_uint()));
  }
}

void JsonWriter::real(const Json& json) {
  if (const std::string_view as_written = json.digits(); !as_written.empty()) {
    raw(as_written);
    return;
  }
  if (!std::isfinite(json.as_double())) {
    faithful_ = false;
    raw("null");
    return;
  }
  char* out = room(longest_number);
  const std::string_view digits(out, std::to_chars(out, out + longest_number, json.as_double()).ptr);
  size_ += digits.size();
  if (std::ranges::none_of(digits, [](char c) { return c == '.' || c == 'e'; })) raw(".0");
}

// Filling only a little ahead keeps those bytes in the cache until they are written.
[[gnu::noinline]] void JsonWriter::grow(std::size_t size) { buffer_.resize(size + std::min(size, writer_step)); }

std::string JsonWriter::take() && {
  buffer_.resize(size_);
  return std::move(buffer_);
}

void JsonWriter::clear() noexcept {
  size_ = 0;
  faithful_ = true;
  if (buffer_.capacity() > writer_step) std::string().swap(buffer_);
}

}  // namespace parley::internal

std::string parley::Json::dump(const DumpOptions& options) const {
  internal::JsonWriter writer(options);
  writer.value(*this);
  return std::move(writer).take();
}
