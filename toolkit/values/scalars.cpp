#include "toolkit/values/scalars.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "client/base/text.hpp"
#include "client/schema/values.hpp"
#include "parley/schema.hpp"
#include "toolkit/values/pattern_text.hpp"

namespace parley::internal::values {
namespace {

/// No string is made longer, whatever `minLength` asks.
constexpr std::size_t max_sample_length = std::size_t{1} << 20U;
/// The largest integer that every JSON reader holds exactly.
constexpr double largest_exact = 9007199254740991.0;

/// Examples of each format, with `|` between them. Hosts and addresses are those reserved for documentation, so that a
/// tool that dials one reaches nobody.
constexpr auto format_examples = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"date-time", "2024-01-15T09:30:00Z|1970-01-01T00:00:00Z|2024-02-29T23:59:59.999Z|9999-12-31T23:59:59Z"},
    {"date", "2024-01-15|1970-01-01|2024-02-29|9999-12-31"},
    {"time", "09:30:00Z|00:00:00Z|23:59:59Z"},
    {"duration", "PT1H|P0D|P1Y2M3DT4H5M6S"},
    {"email", "user@example.invalid|first.last+tag@mail.example.invalid"},
    {"idn-email", "user@example.invalid"},
    {"hostname", "example.invalid|a.b-c.example.invalid"},
    {"idn-hostname", "example.invalid"},
    {"ipv4", "192.0.2.1|203.0.113.255"},
    {"ipv6", "2001:db8::1|2001:db8:0:0:0:0:0:ffff"},
    {"uri", "https://example.invalid/|https://example.invalid:8443/a%20b?q=1#top"},
    {"url", "https://example.invalid/"},
    {"iri", "https://example.invalid/|https://example.invalid/é"},
    {"uri-reference", "https://example.invalid/|a/b|#top"},
    {"uri-template", "https://example.invalid/{id}"},
    {"uuid", "123e4567-e89b-42d3-a456-426614174000|00000000-0000-0000-0000-000000000000"},
    {"json-pointer", "/a|/a~1b/0"},
    {"regex", "^a+$|.*"},
    {"byte", "dGV4dA==|AA=="},
    {"base64", "dGV4dA==|AA=="},
});

std::vector<std::string_view> examples_of_format(const Json& schema) {
  const std::string_view format = schema["format"].string_or(schema["contentEncoding"].string_or({}));
  for (const auto& [name, examples] : format_examples)
    if (name == format) return split(examples, "|");
  return {};
}

/// The distinct candidates that the schema's own bounds and pattern allow.
std::vector<Json> fitting(const Json& schema, const std::vector<Json>& candidates) {
  Json rules;
  for (const char* keyword : {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
                              "maxLength", "pattern"})
    if (schema.contains(keyword)) rules.set(keyword, schema[keyword]);
  const Schema checker(rules);
  std::vector<Json> kept;
  for (const Json& candidate : candidates)
    if (checker.validate(candidate).status != Verdict::Status::invalid && std::ranges::count(kept, candidate) == 0)
      kept.push_back(candidate);
  return kept;
}

/// Adds the number, or its neighbours among the multiples of the schema's step.
void add_number(std::vector<Json>& numbers, const Json& schema, bool whole, double number) {
  const double step = schema["multipleOf"].is_number() ? schema["multipleOf"].as_double() : (whole ? 1 : 0);
  const bool stepped = step > 0;
  for (const double near :
       {stepped ? std::ceil(number / step) * step : number, stepped ? std::floor(number / step) * step : number}) {
    if (std::trunc(near) == near && std::abs(near) <= largest_exact) {
      numbers.emplace_back(static_cast<std::int64_t>(near));
    } else if (!whole && std::isfinite(near)) {
      numbers.emplace_back(near);
    }
  }
}

double bound_or(const Json& schema, const char* inclusive, const char* exclusive, double fallback) {
  const Json& bound = schema[exclusive].is_number() ? schema[exclusive] : schema[inclusive];
  return bound.is_number() ? bound.as_double() : fallback;
}

/// `unit` again and again, to this many characters.
std::string repeated_to(std::string_view unit, std::size_t length) {
  std::string text;
  for (std::size_t at = 0; !unit.empty(); at = (at + 1) % unit.size()) {
    const bool starts_character = (unit[at] & 0xC0) != 0x80;
    if (starts_character && length-- == 0) break;
    text += unit[at];
  }
  return text;
}

/// The text, cut or repeated to a length that the schema allows.
std::string sized_for(const Json& schema, std::string_view text, std::size_t length) {
  length = std::min(std::max(length, count_or(schema["minLength"], 0)), count_or(schema["maxLength"], SIZE_MAX));
  return repeated_to(text, std::min(length, max_sample_length));
}

std::vector<Json> pattern_strings(const Json& schema, Random& random) {
  std::vector<Json> texts;
  const std::size_t least = std::min(count_or(schema["minLength"], 0), max_sample_length);
  for (const std::size_t spread : {std::size_t{3}, std::size_t{0}, std::size_t{8}, least + 1, 2 * least + 40})
    texts.emplace_back(text_for_pattern(schema["pattern"].as_string(), spread, random));
  // A pattern with no anchor at its end allows more after it.
  const std::string tail = std::to_string(random.below(1000));
  texts.emplace_back(concat(texts.front().as_string(), repeated_to(tail, std::max(least, tail.size()))));
  return texts;
}

}  // namespace

std::size_t count_or(const Json& keyword, std::size_t fallback) {
  return keyword.fits_uint() ? static_cast<std::size_t>(keyword.as_uint()) : fallback;
}

std::vector<Json> edge_numbers(const Json& schema, bool whole) {
  std::vector<Json> numbers;
  const auto add = [&](double number) { add_number(numbers, schema, whole, number); };
  add(1);
  for (const char* keyword : {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"}) {
    if (!schema[keyword].is_number()) continue;
    if (!whole || schema[keyword].is_integer()) numbers.push_back(schema[keyword]);
    for (const double offset : {0.0, 1.0, -1.0, 0.001, -0.001}) add(schema[keyword].as_double() + offset);
  }
  add(bound_or(schema, "minimum", "exclusiveMinimum", 0) / 2 + bound_or(schema, "maximum", "exclusiveMaximum", 0) / 2);
  for (const double number : {0.0, -1.0, 2.0, 0.5, -0.5, 100.0, 256.0, 65536.0, 2147483648.0, -2147483649.0,
                              largest_exact, -largest_exact, 1e-300, 1e308, -1e308})
    add(number);
  return fitting(schema, numbers);
}

std::optional<Json> random_number(const Json& schema, bool whole, Random& random) {
  // Small numbers are as likely as large ones.
  const double reach = std::pow(10.0, static_cast<double>(1 + random.below(6)));
  const double top = bound_or(schema, "maximum", "exclusiveMaximum", largest_exact);
  const double low =
      std::max(bound_or(schema, "minimum", "exclusiveMinimum", -largest_exact), std::min(top, 0.0) - reach);
  const double high = std::min(top, std::max(low, 0.0) + reach);
  std::vector<Json> numbers;
  add_number(numbers, schema, whole, low + (high - low) * random.fraction());
  numbers = fitting(schema, numbers);
  if (numbers.empty()) return std::nullopt;
  return random.pick(numbers);
}

std::vector<Json> edge_strings(const Json& schema, std::size_t huge_length, Random& random) {
  using namespace std::string_view_literals;
  std::vector<Json> texts;
  for (const std::string_view example : examples_of_format(schema)) texts.emplace_back(example);
  if (texts = fitting(schema, texts); !texts.empty()) return texts;
  const auto add = [&](std::string_view text) {
    texts.emplace_back(sized_for(schema, text, schema::count_code_points(text)));
  };
  add("text");
  if (schema["pattern"].is_string())
    for (const Json& text : pattern_strings(schema, random)) texts.push_back(text);
  texts.emplace_back(sized_for(schema, "a", 0));
  // None is a command, or a path that leaves its folder: the aim is to find faults, and to do no harm.
  for (const std::string_view text :
       {"a"sv, " "sv, " two words "sv, "0"sv, "-1"sv, "null"sv, "UPPER"sv, "café ß İ"sv, "日本語"sv, "😀"sv,
        "e\u0301 שלום"sv, "a\nb\r\n\tc"sv, "a\0b"sv, "it's \"a\\"sv, "%s {0} {x"sv, "(*[?+"sv, "<a>&,;"sv, "a/b.c"sv})
    add(text);
  texts.emplace_back(sized_for(schema, "a", std::min<std::size_t>(300, huge_length)));
  texts.emplace_back(sized_for(schema, "a", huge_length));
  if (schema.contains("maxLength")) texts.emplace_back(sized_for(schema, "é", huge_length));
  return fitting(schema, texts);
}

std::optional<Json> random_string(const Json& schema, Random& random) {
  std::vector<Json> texts;
  for (const std::string_view example : examples_of_format(schema)) texts.emplace_back(example);
  if (texts.empty() && schema["pattern"].is_string()) texts = pattern_strings(schema, random);
  if (texts.empty()) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCXYZ0123456789 _-";
    std::string text(1 + random.below(12), ' ');
    for (char& letter : text) letter = random.pick(letters);
    texts.emplace_back(sized_for(schema, text, text.size()));
  }
  texts = fitting(schema, texts);
  if (texts.empty()) return std::nullopt;
  return random.pick(texts);
}

}  // namespace parley::internal::values
