#include "client/json/parse.hpp"

// A namespace of our own keeps a host's other version of RapidJSON apart from this one.
#define RAPIDJSON_NAMESPACE parley_rapidjson
#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <charconv>
#include <cmath>
#include <new>

#include "client/json/storage.hpp"
#include "client/json/utf8.hpp"
#include "parley/error.hpp"

namespace parley::internal {
namespace {

namespace rj = parley_rapidjson;

constexpr std::string_view json_space = " \t\r\n";

/// Turns RapidJSON's events into nodes. Strings stay where they are, in the storage's text.
class TreeBuilder : public rj::BaseReaderHandler<rj::UTF8<>, TreeBuilder> {
 public:
  TreeBuilder(Storage& storage, std::size_t max_depth, Parsed& parsed)
      : storage_(storage), depth_left_(max_depth), parsed_(parsed) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }

  // RapidJSON's own conversion is off in the last bit for one double in ten.
  bool RawNumber(const char* text, rj::SizeType size, bool /*copy*/) {
    if (std::int64_t whole = 0; reads_as(text, size, whole) && (whole != 0 || *text != '-')) return add(whole);
    if (std::uint64_t large = 0; size >= 19 && reads_as(text, size, large)) return add(large);
    double real = 0;
    if (!reads_as(text, size, real) && !underflows({text, size})) return false;
    parsed_.non_finite |= !std::isfinite(real);
    return add(real);
  }

  bool String(const char* text, rj::SizeType size, bool /*copy*/) {
    push(JsonType::string, text, size);
    return true;
  }

  bool StartObject() { return StartArray(); }
  bool EndObject(rj::SizeType count) {
    JsonNode object;
    if (count != 0) allocate_members(object, storage_, count);
    const auto pairs = std::span(stack_.data(), stack_.size()).last(std::size_t{count} * 2);
    for (std::size_t at = 0; at < pairs.size(); at += 2) {
      const std::string_view key(static_cast<const char*>(pairs[at].data), pairs[at].size);
      JsonAccess::node(find_or_add_member(object, key).first->value) = pairs[at + 1];
    }
    pop(pairs.size());
    stack_.push_back(object);
    return true;
  }

  bool StartArray() {
    parsed_.too_deep = depth_left_-- == 0;
    return !parsed_.too_deep;
  }
  bool EndArray(rj::SizeType count) {
    auto* items = static_cast<Json*>(storage_.allocate(count * sizeof(Json)));
    Json* next = items;
    for (const JsonNode& node : std::span(stack_.data(), stack_.size()).last(count))
      new (next++) Json(JsonAccess::adopt(node));
    pop(count);
    push(JsonType::array, items, count);
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

  /// A counted reference to the finished value.
  [[nodiscard]] Json root() const {
    const JsonNode& node = stack_.front();
    if (node.storage != nullptr) ++node.storage->references;
    return JsonAccess::adopt(node);
  }

 private:
  template <class Number>
  static bool reads_as(const char* text, std::size_t size, Number& number) {
    const auto [end, error] = std::from_chars(text, text + size, number);
    return error == std::errc() && end == text + size;
  }
  static bool underflows(std::string_view number) {
    return number.find("e-") != std::string_view::npos || number.find("E-") != std::string_view::npos ||
           number.starts_with("0.") || number.starts_with("-0.");
  }
  bool add(const Json& scalar) {
    stack_.push_back(JsonAccess::node(scalar));
    return true;
  }
  void push(JsonType type, const void* data, rj::SizeType size) {
    JsonNode& node = stack_.emplace_back();
    node.data = data;
    node.storage = &storage_;
    node.size = size;
    node.type = type;
  }
  void pop(std::size_t children) {
    stack_.erase(stack_.end() - static_cast<std::ptrdiff_t>(children), stack_.end());
    ++depth_left_;
  }

  Storage& storage_;
  std::size_t depth_left_;
  Parsed& parsed_;
  boost::container::small_vector<JsonNode, 48> stack_;
};

enum class Surrogate : std::uint8_t { none, high, low };

Surrogate surrogate_at(std::string_view text, std::size_t at) {
  unsigned unit = 0;
  if (at + 6 > text.size() || text[at] != '\\' || text[at + 1] != 'u' || (text[at + 2] | 0x20) != 'd' ||
      std::from_chars(&text[at + 2], &text[at + 2] + 4, unit, 16).ec != std::errc() || unit < 0xD800)
    return Surrogate::none;
  return unit < 0xDC00 ? Surrogate::high : Surrogate::low;
}

// Looks for `\u` a block at a time, in a loop that compilers turn into vector code. Reads one byte past the text.
bool has_unicode_escape(const std::string& text) {
  constexpr std::size_t block = 64;
  const char* bytes = text.c_str();
  const auto seen_in = [&](std::size_t from, std::size_t count) {
    unsigned char seen = 0;
    for (std::size_t at = 0; at < count; ++at)
      seen |=
          static_cast<unsigned char>((bytes[from + at] == '\\' ? 1U : 0U) & (bytes[from + at + 1] == 'u' ? 1U : 0U));
    return seen != 0;
  };
  std::size_t at = 0;
  for (; at + block <= text.size(); at += block)
    if (seen_in(at, block)) return true;
  return seen_in(at, text.size() - at);
}

// RapidJSON refuses the whole text for a lone high surrogate, and turns a lone low one into invalid UTF-8.
bool replace_lone_surrogates(std::string& text) {
  bool replaced = false;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] != '\\') {
      at = std::min(text.find('\\', at), text.size());
    } else if (const Surrogate half = surrogate_at(text, at); half == Surrogate::none) {
      at += at + 1 < text.size() && text[at + 1] == 'u' ? 6U : 2U;
    } else if (half == Surrogate::high && surrogate_at(text, at + 6) == Surrogate::low) {
      at += 12;
    } else {
      text.replace(at + 2, 4, "FFFD");
      replaced = true;
    }
  }
  return replaced;
}

template <unsigned Extra>
rj::ParseResult read_in_place(char* text, TreeBuilder& builder, std::size_t& end) {
  constexpr unsigned flags = rj::kParseInsituFlag | rj::kParseNumbersAsStringsFlag | Extra;
  rj::InsituStringStream stream(text);
  const rj::ParseResult result = rj::Reader().Parse<flags>(stream, builder);
  end = stream.Tell();
  return result;
}

[[noreturn]] void throw_parse_error(std::string_view cause, std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; };
  if (cause.ends_with('.')) cause.remove_suffix(1);
  throw ParseError(cause, static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
                   static_cast<std::size_t>(std::ranges::count_if(line, starts_character)) + 1);
}

Parsed parse_in_mode(std::string text, const ParseOptions& options, bool tolerant) {
  Parsed parsed;
  parsed.invalid_utf8 = valid_utf8_length(text) != text.size();
  if (parsed.invalid_utf8) text = repair_utf8(text);
  parsed.lone_surrogate = has_unicode_escape(text) && replace_lone_surrogates(text);

  const std::size_t size = node_size(text.size());
  JsonNode owner;
  Storage* storage = Storage::create(std::min<std::size_t>(size * 4, 768));
  owner.storage = storage;
  const Json keep_alive = JsonAccess::adopt(owner);
  storage->text = std::move(text.append(parse_padding, '\0'));

  TreeBuilder builder(*storage, options.max_depth, parsed);
  char* bytes = storage->text.data();
  const rj::ParseResult result =
      tolerant ? read_in_place<rj::kParseNanAndInfFlag | rj::kParseStopWhenDoneFlag>(bytes, builder, parsed.offset)
      : options.relaxed
          ? read_in_place<rj::kParseCommentsFlag | rj::kParseTrailingCommasFlag>(bytes, builder, parsed.offset)
          : read_in_place<0>(bytes, builder, parsed.offset);
  if (result.IsError()) {
    parsed.offset = result.Offset();
    parsed.error = parsed.too_deep                               ? "Nesting is too deep"
                   : result.Code() == rj::kParseErrorTermination ? "A number is out of range"
                                                                 : rj::GetParseError_En(result.Code());
    return parsed;
  }
  parsed.value = builder.root();
  const std::string_view rest = std::string_view(bytes, size).substr(std::min(parsed.offset, size));
  if (rest.find_first_not_of(json_space) != std::string_view::npos) parsed.rest = rest;
  return parsed;
}

}  // namespace

Parsed parse_first(std::string text, const ParseOptions& options) {
  return parse_in_mode(std::move(text), options, true);
}

}  // namespace parley::internal

namespace parley {

Json Json::parse(std::string_view text, const ParseOptions& options) {
  if (text.starts_with(internal::byte_order_mark)) text.remove_prefix(internal::byte_order_mark.size());
  std::string copy;
  copy.reserve(text.size() + internal::parse_padding + 1);
  copy = text;
  // RapidJSON ends a line comment only at a line break.
  if (options.relaxed) copy += '\n';
  internal::Parsed parsed = internal::parse_in_mode(std::move(copy), options, false);
  if (parsed.invalid_utf8)
    internal::throw_parse_error("The text is not UTF-8", text, internal::valid_utf8_length(text));
  if (!parsed.error.empty()) internal::throw_parse_error(parsed.error, text, parsed.offset);
  if (!parsed.rest.empty()) internal::throw_parse_error("The text holds a NUL byte", text, parsed.offset);
  return std::move(parsed.value);
}

}  // namespace parley
