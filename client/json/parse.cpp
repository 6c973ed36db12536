#include "client/json/parse.hpp"

// A namespace of our own keeps a host's other version of RapidJSON apart from this one.
#define RAPIDJSON_NAMESPACE parley_rapidjson
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <limits>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/json/scan.hpp"
#include "client/json/tree_builder.hpp"
#include "client/json/unescape.hpp"
#include "parley/error.hpp"

namespace parley::internal {

/// RapidJSON's in-place stream under a name of ours, so that it can have its own ways through strings and numbers.
struct ParseStream : parley_rapidjson::InsituStringStream {
  bool takes_non_finite = false;
};

namespace {

namespace rj = parley_rapidjson;

constexpr unsigned plain_flags = rj::kParseInsituFlag | rj::kParseStopWhenDoneFlag;
constexpr unsigned relaxed_flags = rj::kParseInsituFlag | rj::kParseCommentsFlag | rj::kParseTrailingCommasFlag;

/// What is wrong with a string that cannot be read past this place.
rj::ParseErrorCode string_error(const char* stop) noexcept {
  if (stop[0] == '\0') return rj::kParseErrorStringMissQuotationMark;
  const bool in_hex = stop[0] == '\\' && stop[1] == 'u';
  return in_hex ? rj::kParseErrorStringUnicodeEscapeInvalidHex : rj::kParseErrorStringEscapeInvalid;
}

[[gnu::noinline]] void read_any_string(ParseStream& in, TreeBuilder& builder, rj::ParseResult& result) {
  char* const start = in.src_ + 1;
  const Unescaped done = unescape_in_place(start);
  in.src_ = done.from;
  if (*in.src_ != '"') {
    result.Set(string_error(in.src_), in.Tell());
    return;
  }
  ++in.src_;
  if (done.lone_surrogate) builder.note_lone_surrogate();
  const std::string_view text(start, done.to);
  if (!(done.non_ascii ? builder.string(text) : builder.valid_string(text)))
    result.Set(rj::kParseErrorTermination, in.Tell());
}

// Most strings are keys and names, which end within one chunk and need no change.
[[gnu::always_inline]] inline void read_string(ParseStream& in, TreeBuilder& builder, rj::ParseResult& result) {
  char* const start = in.src_ + 1;
  const StringChunk chunk(start);
  if (chunk.special == 0 || chunk.non_ascii != 0 || start[chunk.plain()] != '"') [[unlikely]] {
    read_any_string(in, builder, result);
    return;
  }
  in.src_ = start + chunk.plain() + 1;
  if (!builder.valid_string({start, chunk.plain()})) result.Set(rj::kParseErrorTermination, in.Tell());
}

/// Reads the words that Python and others write for what is not finite. `in` stands after any minus sign.
[[gnu::noinline]] rj::ParseErrorCode read_non_finite(ParseStream& in, TreeBuilder& builder, bool negative) {
  using Limits = std::numeric_limits<double>;
  for (const std::string_view word : {"NaN", "Infinity", "Inf"}) {
    if (std::string_view(in.src_, word.size()) != word) continue;
    in.src_ += word.size();
    const double value = word == "NaN" ? Limits::quiet_NaN() : Limits::infinity();
    return builder.non_finite(negative ? -value : value) ? rj::kParseErrorNone : rj::kParseErrorTermination;
  }
  return rj::kParseErrorValueInvalid;
}

// Not inlined, because the parser recurses and its frames must stay small.
[[gnu::noinline]] void read_number(ParseStream& in, TreeBuilder& builder, rj::ParseResult& result) {
  const NumberToken token(in.src_);
  in.src_ += token.text.size();
  rj::ParseErrorCode error = rj::kParseErrorValueInvalid;
  if (token.form == NumberToken::Form::integer || token.form == NumberToken::Form::real) {
    error = builder.number(token) ? rj::kParseErrorNone : rj::kParseErrorTermination;
  } else if (token.form == NumberToken::Form::no_fraction) {
    error = rj::kParseErrorNumberMissFraction;
  } else if (token.form == NumberToken::Form::no_exponent) {
    error = rj::kParseErrorNumberMissExponent;
  } else if (in.takes_non_finite) {
    error = read_non_finite(in, builder, token.text == "-");
  }
  if (error != rj::kParseErrorNone) result.Set(error, in.Tell());
}

}  // namespace
}  // namespace parley::internal

namespace parley_rapidjson {

using parley::internal::ParseStream;
using parley::internal::plain_flags;
using parley::internal::relaxed_flags;
using parley::internal::TreeBuilder;

// RapidJSON's own is a call, for white space that servers seldom send.
template <>
RAPIDJSON_FORCEINLINE inline void SkipWhitespace(ParseStream& in) {
  while (parley::internal::is_space(*in.src_)) ++in.src_;
}

// Its own way through a string goes a byte at a time around each escape, and refuses half a surrogate pair.
template <>
template <>
RAPIDJSON_FORCEINLINE inline void Reader::ParseString<plain_flags>(ParseStream& in, TreeBuilder& builder,
                                                                   bool /*key*/) {
  parley::internal::read_string(in, builder, parseResult_);
}
template <>
template <>
inline void Reader::ParseString<relaxed_flags>(ParseStream& in, TreeBuilder& builder, bool /*key*/) {
  parley::internal::read_string(in, builder, parseResult_);
}

// Its own way through a number refuses 1e999, and is off in the last bit for one double in ten.
template <>
template <>
inline void Reader::ParseNumber<plain_flags>(ParseStream& in, TreeBuilder& builder) {
  parley::internal::read_number(in, builder, parseResult_);
}
template <>
template <>
inline void Reader::ParseNumber<relaxed_flags>(ParseStream& in, TreeBuilder& builder) {
  parley::internal::read_number(in, builder, parseResult_);
}

}  // namespace parley_rapidjson

namespace parley::internal {
namespace {

[[noreturn]] void throw_parse_error(std::string_view cause, std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; };
  if (cause.ends_with('.')) cause.remove_suffix(1);
  throw ParseError(cause, static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
                   static_cast<std::size_t>(std::ranges::count_if(line, starts_character)) + 1);
}

void read_document(std::string&& text, const ParseOptions& options, bool takes_non_finite, Parsed& parsed) {
  const std::size_t size = node_size(text.size());
  // Nodes take about six times the text. A small message's fit in the first block, which stays in malloc's fast bins.
  Storage* storage = Storage::create(std::min<std::size_t>(size * 6, 768));
  Json owner = JsonAccess::adopt({{nullptr}, storage});
  storage->text = std::move(text.append(parse_padding, '\0'));

  TreeBuilder builder(*storage, options, parsed);
  ParseStream stream{{storage->text.data()}, takes_non_finite};
  rj::Reader reader;
  const rj::ParseResult result =
      options.relaxed ? reader.Parse<relaxed_flags>(stream, builder) : reader.Parse<plain_flags>(stream, builder);
  if (result.IsError()) {
    parsed.offset = parsed.repeated_key ? builder.repeated_key_offset() : result.Offset();
    parsed.error = rj::GetParseError_En(result.Code());
    if (parsed.too_deep) parsed.error = "Nesting is too deep";
    if (parsed.too_many) parsed.error = "There are too many values";
    if (parsed.repeated_key) parsed.error = "A key is given twice";
    return;
  }
  rj::SkipWhitespace(stream);
  parsed.offset = stream.Tell();
  if (parsed.offset < size) parsed.rest.assign(stream.src_, size - parsed.offset);
  // The value takes over the one reference, unless it is a scalar that needs no storage.
  JsonAccess::node(parsed.value) = builder.root();
  if (builder.root().storage != nullptr) disown(owner, *storage);
}

}  // namespace

Parsed parse_first(std::string&& text, const ParseOptions& options) noexcept {
  Parsed parsed;
  try {
    read_document(std::move(text), options, true, parsed);
  } catch (const std::exception&) {
    parsed.too_large = true;
    parsed.error = "It does not fit in memory";
  }
  return parsed;
}

}  // namespace parley::internal

namespace parley {

Json Json::parse(std::string_view text, const ParseOptions& options) {
  if (text.starts_with(internal::byte_order_mark)) text.remove_prefix(internal::byte_order_mark.size());
  std::string copy;
  internal::make_room(copy, text.size() + 1);
  copy = text;
  // RapidJSON ends a line comment only at a line break.
  if (options.relaxed) copy += '\n';
  internal::Parsed parsed;
  internal::read_document(std::move(copy), options, false, parsed);
  if (parsed.invalid_utf8 || !parsed.error.empty()) {
    // Of two faults, the earlier is named.
    const std::size_t valid = internal::valid_utf8_length(text);
    if (valid < text.size() && (parsed.invalid_utf8 || valid <= parsed.offset))
      internal::throw_parse_error("The text is not UTF-8", text, valid);
  }
  if (parsed.repeated_key)
    internal::throw_parse_error(
        internal::concat("The key ", internal::in_quotes(*parsed.repeated_key), " is given twice"), text,
        parsed.offset);
  if (!parsed.error.empty()) internal::throw_parse_error(parsed.error, text, parsed.offset);
  if (parsed.rest.starts_with('\0')) internal::throw_parse_error("The text holds a NUL byte", text, parsed.offset);
  if (!parsed.rest.empty()) internal::throw_parse_error("There is more after the value", text, parsed.offset);
  return std::move(parsed.value);
}

}  // namespace parley
