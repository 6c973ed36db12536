#include <yaml.h>

#include <charconv>
#include <cmath>
#include <map>

#include "client/base/doubles.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/skills.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::is_among;

// Real front matter has a dozen values on two levels. These bound the stack, and what aliases can multiply out to.
constexpr int deepest_yaml = 32;
constexpr std::size_t most_yaml_values = 100'000;

template <class Integer>
std::optional<Json> whole_text_as(std::string_view text, int base) {
  Integer number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return Json(number);
}

std::optional<Json> yaml_number(std::string_view text) {
  if (text.starts_with("0x")) return whole_text_as<std::uint64_t>(text.substr(2), 16);
  if (text.starts_with("0o")) return whole_text_as<std::uint64_t>(text.substr(2), 8);
  const std::string_view digits = text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
  // JSON has no such numbers, and its writers put null for them.
  if (is_among(digits, {".inf", ".Inf", ".INF"}) || is_among(text, {".nan", ".NaN", ".NAN"})) return Json(nullptr);
  if (digits.find_first_of(".0123456789") != 0) return std::nullopt;
  if (text.starts_with('+')) text = digits;
  if (auto whole = whole_text_as<std::int64_t>(text, 10)) return whole;
  const auto [value, rest] = internal::leading_double(text);
  return rest.empty() && std::isfinite(value) ? std::optional<Json>(value) : std::nullopt;
}

// https://yaml.org/spec/1.2.2/#103-core-schema
Json plain_scalar(std::string_view text) {
  if (is_among(text, {"", "~", "null", "Null", "NULL"})) return nullptr;
  if (is_among(text, {"true", "True", "TRUE"})) return true;
  if (is_among(text, {"false", "False", "FALSE"})) return false;
  return yaml_number(text).value_or(Json(text));
}

std::string_view yaml_text(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// Turns libyaml's events into JSON.
class YamlReader {
 public:
  YamlReader(std::string_view yaml, std::string_view uri) : uri_(uri) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(yaml.data()), yaml.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Json only_mapping() {
    advance();
    if (advance() != YAML_DOCUMENT_START_EVENT || advance() != YAML_MAPPING_START_EVENT) fail("it is not a mapping");
    Json mapping = read_value(0);
    advance();
    if (advance() != YAML_STREAM_END_EVENT) fail("a second document follows");
    return mapping;
  }

 private:
  struct Anchored {
    Json value;
    std::size_t values = 0;
    int height = 0;
  };

  [[noreturn]] void fail(std::string_view cause) const { fail_at(event_.start_mark, cause); }
  [[noreturn]] void fail_at(const yaml_mark_t& mark, std::string_view cause) const {
    // Marks count from zero, and start below the opening dashes.
    throw SkillError(SkillFault::malformed_front_matter, uri_,
                     concat("its front matter is malformed at line ", std::to_string(mark.line + 2), ": ", cause));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0)
      fail_at(parser_.problem_mark, parser_.problem != nullptr ? parser_.problem : "it does not fit in memory");
    return event_.type;
  }

  void count(std::size_t values, int depth) {
    values_ += values;
    deepest_ = std::max(deepest_, depth);
    if (values_ > most_yaml_values) fail(concat("it has more than ", std::to_string(most_yaml_values), " values"));
    if (depth > deepest_yaml) fail(concat("it is nested more than ", std::to_string(deepest_yaml), " deep"));
  }

  /// The value that starts at the present event.
  Json read_value(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(yaml_text(event_.data.alias.anchor));
      if (found == anchors_.end()) fail("an alias names no finished anchor");
      count(found->second.values, depth + found->second.height);
      return found->second.value;
    }
    const std::size_t values_before = values_;
    const int deepest_before = std::exchange(deepest_, depth);
    count(1, depth);
    std::string anchor;
    Json value;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = yaml_text(event_.data.scalar.anchor);
      value = read_scalar();
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = yaml_text(event_.data.sequence_start.anchor);
      value = Json::array();
      while (advance() != YAML_SEQUENCE_END_EVENT) value.push_back(read_value(depth + 1));
    } else {
      anchor = yaml_text(event_.data.mapping_start.anchor);
      value = read_members(depth + 1);
    }
    if (!anchor.empty()) anchors_[anchor] = {value, values_ - values_before, deepest_ - depth};
    deepest_ = std::max(deepest_, deepest_before);
    return value;
  }

  Json read_members(int depth) {
    Json members;
    while (advance() != YAML_MAPPING_END_EVENT) {
      if (event_.type != YAML_SCALAR_EVENT) fail("a key is not text");
      const std::string key(scalar_text());
      // Two readers could each take another of them, and so show a person one thing and a model another.
      if (members.contains(key)) fail(concat("the key ", internal::in_quotes(key), " comes twice"));
      advance();
      members.set(key, read_value(depth));
    }
    return members;
  }

  [[nodiscard]] std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  [[nodiscard]] Json read_scalar() const {
    const std::string_view tag = yaml_text(event_.data.scalar.tag);
    const bool typed = tag.empty() ? event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                                   : is_among(tag, {YAML_NULL_TAG, YAML_BOOL_TAG, YAML_INT_TAG, YAML_FLOAT_TAG});
    return typed ? plain_scalar(scalar_text()) : Json(scalar_text());
  }

  std::string_view uri_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored, std::less<>> anchors_;
  std::size_t values_ = 0;
  int deepest_ = 0;
};

/// Removes the first line, and returns whether it is the dashes that open or close front matter.
bool take_line_of_dashes(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1) == "---";
}

}  // namespace

Json parse_front_matter(std::string_view text, std::string_view uri) {
  if (text.starts_with(internal::byte_order_mark)) text.remove_prefix(internal::byte_order_mark.size());
  if (!take_line_of_dashes(text))
    throw SkillError(SkillFault::malformed_front_matter, uri, "it does not start with front matter");
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = text.size() - rest.size();
    if (take_line_of_dashes(rest)) return YamlReader(text.substr(0, length), uri).only_mapping();
  }
  throw SkillError(SkillFault::malformed_front_matter, uri, "its front matter is never closed");
}

}  // namespace parley
