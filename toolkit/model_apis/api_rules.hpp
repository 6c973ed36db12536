// What each model API takes. docs/model-apis.md names the source of each rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parley::internal::model_apis {

/// Lists are words with a space between them.
constexpr bool is_listed_in(std::string_view list, std::string_view word) {
  for (std::size_t at = 0; at < list.size();) {
    const std::string_view entry = list.substr(at, list.find(' ', at) - at);
    if (entry == word) return true;
    at += entry.size() + 1;
  }
  return false;
}

enum class KeyRule : std::uint8_t {
  any,
  plain,      ///< 1 to 64 of `A-Za-z0-9_.-`.
  identifier  ///< 1 to 64 of `A-Za-z0-9_`, with no digit first.
};

struct SchemaRules {
  /// The keywords that it knows, or empty for all of 2020-12. An API with a list also takes nothing beside a `$ref` or
  /// an `anyOf` but words, and only simple values in an `enum`.
  std::string_view keywords{};
  std::string_view formats{};             ///< Empty for any.
  std::string_view refused_in_pattern{};  ///< Syntax that its regular expressions lack.
  KeyRule keys = KeyRule::any;
  bool needs_items = false;     ///< Refuses an array with no `items`.
  bool strict = false;          ///< Every value has a type, and every object is closed with all its members required.
  bool required_cycles = true;  ///< A reference may lead back to itself through a required property.
  bool boolean_enums = true;

  [[nodiscard]] constexpr bool is_subset() const noexcept { return !keywords.empty(); }
  [[nodiscard]] constexpr bool knows(std::string_view keyword) const {
    return !is_subset() || is_listed_in(keywords, keyword);
  }
};

inline constexpr SchemaRules openai_rules{.refused_in_pattern = "\\p{ \\P{", .needs_items = true};

inline constexpr SchemaRules openai_strict_rules{
    .keywords =
        "type title description enum anyOf $ref properties required additionalProperties items minItems "
        "maxItems pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    .formats = "date-time time date duration email hostname ipv4 ipv6 uuid",
    .refused_in_pattern = "\\p{ \\P{ (?= (?! (?< \\1 \\2 \\3 \\k",
    .keys = KeyRule::plain,
    .needs_items = true,
    .strict = true};

inline constexpr SchemaRules anthropic_rules{.keys = KeyRule::plain};

inline constexpr SchemaRules gemini_rules{
    .keywords =
        "type title description enum anyOf $ref properties required additionalProperties items prefixItems "
        "minItems maxItems format minimum maximum",
    .formats = "date-time date time",
    .keys = KeyRule::identifier,
    .needs_items = true,
    .required_cycles = false,
    .boolean_enums = false};

/// The bounds on one strict schema.
struct StrictLimits {
  static constexpr std::size_t properties = 5'000;
  static constexpr std::size_t nesting = 10;
  static constexpr std::size_t characters = 120'000;  ///< Of the names and the enums' values together.
  static constexpr std::size_t enum_values = 1'000;
  static constexpr std::size_t long_enum = 250;  ///< An enum with more values may have only `long_enum_characters`.
  static constexpr std::size_t long_enum_characters = 15'000;
};

inline constexpr std::size_t openai_max_tools = 128;
inline constexpr std::size_t gemini_max_tools = 512;

struct MediaRules {
  std::string_view types{};
  std::size_t max_image_base64 = SIZE_MAX;
  std::size_t max_side = SIZE_MAX;  ///< In pixels.
};

inline constexpr MediaRules text_only{};
inline constexpr MediaRules openai_media{.types = "image/png image/jpeg image/gif image/webp application/pdf"};
inline constexpr MediaRules anthropic_media{
    .types = openai_media.types, .max_image_base64 = std::size_t{5} << 20U, .max_side = 8'000};
inline constexpr MediaRules gemini_media{.types = "image/png image/jpeg image/webp application/pdf"};

/// For all of one result's files. The smallest limit on a whole request is Gemini's 20 MB, and past 20 images in one
/// Anthropic refuses any with a side over 2,000 pixels.
inline constexpr std::size_t max_result_base64 = std::size_t{16} << 20U;
inline constexpr std::size_t max_result_files = 20;

}  // namespace parley::internal::model_apis
