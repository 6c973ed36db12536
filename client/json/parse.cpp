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

/// RapidJSON's in-place stream under a name of ours, so that it can have a way of its own through strings.
struct ParseStream : parley_rapidjson::InsituStringStream {
  ParseStream(char* text, TreeBuilder& tree) : parley_rapidjson::InsituStringStream(text), builder(&tree) {}
  // RapidJSON copies the stream around each token. Only the position changes, and copying it together with its
  // neighbours would stall the processor.
  ParseStream(const ParseStream& other) : ParseStream(other.head_, *other.builder) { src_ = other.src_; }
  ParseStream& operator=(const ParseStream& other) {  // NOLINT(*-self-assignment)
    src_ = other.src_;
    return *this;
  }

  TreeBuilder* builder;
};

}  // namespace parley::internal

template <>
struct parley_rapidjson::StreamTraits<parley::internal::ParseStream> {
  enum { copyOptimization = 1 };
};

// RapidJSON's own is a call and a copy of the stream, for white space that servers seldom send.
template <>
RAPIDJSON_FORCEINLINE inline void parley_rapidjson::SkipWhitespace(parley::internal::ParseStream& in) {
  while (parley::internal::is_space(*in.src_)) ++in.src_;
}

// RapidJSON's hook for getting through a string quickly. Its own version goes a byte at a time around each escape,
// refuses half a surrogate pair, and checks no UTF-8.
template <>
template <>
RAPIDJSON_FORCEINLINE inline void parley_rapidjson::Reader::ScanCopyUnescapedString(
    parley::internal::ParseStream& in, parley::internal::ParseStream& /*same*/) {
  const parley::internal::StringChunk chunk(in.src_);
  if (chunk.special != 0 && in.src_[chunk.plain()] == '"') {
    in.dst_ = in.src_ += chunk.plain();
    in.builder->note(chunk.non_ascii != 0, false);
    return;
  }
  const parley::internal::Unescaped done = parley::internal::unescape_in_place(in.src_, in.dst_);
  in.src_ = done.from;
  in.dst_ = done.to;
  in.builder->note(done.non_ascii, done.lone_surrogate);
}

namespace parley::internal {
namespace {

namespace rj = parley_rapidjson;

constexpr unsigned strict_flags = rj::kParseInsituFlag;
constexpr unsigned relaxed_flags = strict_flags | rj::kParseCommentsFlag | rj::kParseTrailingCommasFlag;
constexpr unsigned tolerant_flags = strict_flags | rj::kParseNanAndInfFlag | rj::kParseStopWhenDoneFlag;

/// Reads the words that Python and others write for what is not finite. `in` stands after any minus sign.
[[gnu::noinline]] rj::ParseErrorCode read_non_finite(ParseStream& in, bool negative) {
  using Limits = std::numeric_limits<double>;
  for (const std::string_view word : {"NaN", "Infinity", "Inf"}) {
    if (std::string_view(in.src_, word.size()) != word) continue;
    in.src_ += word.size();
    const double value = word == "NaN" ? Limits::quiet_NaN() : Limits::infinity();
    return in.builder->non_finite(negative ? -value : value) ? rj::kParseErrorNone : rj::kParseErrorTermination;
  }
  return rj::kParseErrorValueInvalid;
}

RAPIDJSON_FORCEINLINE inline void read_number(ParseStream& in, unsigned flags, rj::ParseResult& result) {
  const NumberToken token(in.src_);
  in.src_ += token.text.size();
  rj::ParseErrorCode error = rj::kParseErrorValueInvalid;
  if (token.form == NumberToken::Form::integer || token.form == NumberToken::Form::real) {
    error = in.builder->number(token) ? rj::kParseErrorNone : rj::kParseErrorTermination;
  } else if (token.form == NumberToken::Form::no_fraction) {
    error = rj::kParseErrorNumberMissFraction;
  } else if (token.form == NumberToken::Form::no_exponent) {
    error = rj::kParseErrorNumberMissExponent;
  } else if ((flags & rj::kParseNanAndInfFlag) != 0) {
    error = read_non_finite(in, token.text == "-");
  }
  if (error != rj::kParseErrorNone) result.Set(error, in.Tell());
}

}  // namespace
}  // namespace parley::internal

// RapidJSON's own way through a number refuses 1e999, and is off in the last bit for one double in ten.
// Ours is not inlined, because the parser recurses and its frames must stay small.
template <>
template <>
[[gnu::noinline]] inline void parley_rapidjson::Reader::ParseNumber<parley::internal::strict_flags>(
    parley::internal::ParseStream& in, parley::internal::TreeBuilder& /*builder*/) {
  parley::internal::read_number(in, parley::internal::strict_flags, parseResult_);
}
template <>
template <>
[[gnu::noinline]] inline void parley_rapidjson::Reader::ParseNumber<parley::internal::relaxed_flags>(
    parley::internal::ParseStream& in, parley::internal::TreeBuilder& /*builder*/) {
  parley::internal::read_number(in, parley::internal::relaxed_flags, parseResult_);
}
template <>
template <>
[[gnu::noinline]] inline void parley_rapidjson::Reader::ParseNumber<parley::internal::tolerant_flags>(
    parley::internal::ParseStream& in, parley::internal::TreeBuilder& /*builder*/) {
  parley::internal::read_number(in, parley::internal::tolerant_flags, parseResult_);
}

namespace parley::internal {
namespace {

template <unsigned Flags>
rj::ParseResult read_in_place(char* text, TreeBuilder& builder, std::size_t& end) {
  ParseStream stream(text, builder);
  const rj::ParseResult result = rj::Reader().Parse<Flags>(stream, builder);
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

Parsed parse_in_mode(std::string&& text, const ParseOptions& options, bool tolerant) {
  const std::size_t size = node_size(text.size());
  // Nodes take about six times the text. A small message's fit in the first block, which stays in malloc's fast bins.
  Storage* storage = Storage::create(std::min<std::size_t>(size * 6, 768));
  const Json keep_alive = JsonAccess::adopt({{nullptr}, storage});
  storage->text = std::move(text.append(parse_padding, '\0'));

  Parsed parsed;
  TreeBuilder builder(*storage, options, parsed);
  char* bytes = storage->text.data();
  const auto read = tolerant          ? read_in_place<tolerant_flags>
                    : options.relaxed ? read_in_place<relaxed_flags>
                                      : read_in_place<strict_flags>;
  const rj::ParseResult result = read(bytes, builder, parsed.offset);
  if (result.IsError()) {
    parsed.offset = parsed.repeated_key ? builder.repeated_key_offset() : result.Offset();
    parsed.error = rj::GetParseError_En(result.Code());
    if (parsed.too_deep) parsed.error = "Nesting is too deep";
    if (parsed.too_many) parsed.error = "There are too many values";
    if (parsed.repeated_key) parsed.error = "A key is given twice";
    return parsed;
  }
  parsed.value = builder.root();
  const std::string_view rest = std::string_view(bytes, size).substr(std::min(parsed.offset, size));
  if (!trim_space(rest).empty()) parsed.rest = rest;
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
  internal::make_room(copy, text.size() + 1);
  copy = text;
  // RapidJSON ends a line comment only at a line break.
  if (options.relaxed) copy += '\n';
  internal::Parsed parsed = internal::parse_in_mode(std::move(copy), options, false);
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
  if (!parsed.rest.empty()) internal::throw_parse_error("The text holds a NUL byte", text, parsed.offset);
  return std::move(parsed.value);
}

}  // namespace parley
