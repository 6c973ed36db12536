#include "toolkit/run/matching.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "client/base/text.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/regex.hpp"

namespace parley::internal::run {
namespace {

bool is_matcher(const Json& expected) {
  constexpr std::array keys{"$matches", "$near", "$within", "$contains", "$equals"};
  return std::ranges::any_of(keys, [&](const char* key) { return expected.contains(key); });
}

void check_near(const Json& matcher) {
  allow_only(matcher, {"$near", "$within"});
  if (matcher.size() != 2) throw UsageError(R"("$near" and "$within" go together)");
  const Json& centre = matcher["$near"];
  must_be(matcher, "$near", centre.is_number() || centre.string_or("").starts_with("${"), "a number or a variable");
  const Json& margin = matcher["$within"];
  must_be(matcher, "$within", margin.is_number() && margin.as_double() >= 0, "a number that is not negative");
}

void check_matcher(const Json& matcher) {
  if (matcher.contains("$near") || matcher.contains("$within")) {
    check_near(matcher);
    return;
  }
  if (matcher.size() != 1) throw UsageError("a matcher stands alone in its object, unlike in " + brief(matcher));
  if (const Json* source = matcher.find("$matches")) check_regex(*source);
  if (const Json* parts = matcher.find("$contains")) {
    must_be(matcher, "$contains", parts->is_string() || parts->is_array(), "a string, or an array of items");
    if (parts->empty() && parts->string_or("").empty()) throw UsageError(R"("$contains" is empty, so it cannot fail)");
    check_matchers(*parts);
  }
}

bool is_near(const Json& actual, const Json& centre, double margin) {
  if (!actual.is_number() || !centre.is_number()) return false;
  // 1.1 is within 0.1 of 1, although the nearest doubles are not.
  const double rounding = std::numeric_limits<double>::epsilon() * (std::abs(centre.as_double()) + margin);
  return std::abs(actual.as_double() - centre.as_double()) <= margin + rounding;
}

/// What was expected, in words, unless `actual` is that.
std::optional<std::string> unmet_matcher(const Json& matcher, const Json& actual, const Variables& variables) {
  if (const Json* exact = matcher.find("$equals")) {
    const Json wanted = variables.value(*exact);
    if (actual == wanted) return std::nullopt;
    return "exactly " + brief(wanted);
  }
  if (const Json* source = matcher.find("$matches")) {
    const Regex regex(variables.pattern(source->as_string()));
    if (actual.is_string() && regex.find(as_text(actual))) return std::nullopt;
    return "it to match " + brief(*source);
  }
  if (const Json* near = matcher.find("$near")) {
    const Json centre = variables.value(*near);
    if (is_near(actual, centre, matcher["$within"].as_double())) return std::nullopt;
    return concat(brief(centre), " within ", brief(matcher["$within"]));
  }
  const Json& parts = matcher["$contains"];
  if (parts.is_string()) {
    const std::string part = variables.text(parts.as_string());
    if (actual.is_string() && actual.as_string().find(part) != std::string_view::npos) return std::nullopt;
    return "it to contain " + brief(part);
  }
  for (const Json& part : parts) {
    const auto fits = [&](const Json& item) { return !first_mismatch(part, &item, "", variables); };
    if (std::ranges::none_of(actual, fits)) return "an array with the item " + brief(variables.value(part));
  }
  return std::nullopt;
}

}  // namespace

void check_regex(const Json& source) {
  if (!source.is_string()) throw UsageError("a regular expression is a string, not " + brief(source));
  if (source.as_string().empty()) throw UsageError("the regular expression is empty, so it cannot fail");
  Variables samples(Format::two);
  for (const std::string& name : variables_in(source)) samples.set(name, "1");
  within(brief(source), [&] { return Regex(samples.pattern(source.as_string())); });
}

void check_matchers(const Json& expected) {
  if (is_matcher(expected)) {
    check_matcher(expected);
    return;
  }
  for (const Json& item : expected) check_matchers(item);
  for (const auto& member : expected.members()) check_matchers(member.value);
}

std::optional<std::string> first_mismatch(const Json& expected, const Json* actual, const std::string& place,
                                          const Variables& variables) {
  if (actual == nullptr) return concat(place, " is missing; expected ", brief(variables.value(expected)));
  const auto instead_of = [&](const std::string& wanted) {
    return concat(place, " is ", brief(*actual), "; expected ", wanted);
  };
  if (variables.format() == Format::two && is_matcher(expected)) {
    if (const auto wanted = unmet_matcher(expected, *actual, variables)) return instead_of(*wanted);
    return std::nullopt;
  }
  if (expected.is_object() && actual->is_object()) {
    for (const auto& [key, value] : expected.members())
      if (auto found = first_mismatch(value, actual->find(key), pointer_to(place, key), variables)) return found;
    return std::nullopt;
  }
  if (expected.is_array() && actual->is_array() && expected.size() == actual->size()) {
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const std::string item_place = pointer_to(place, std::to_string(index));
      if (auto found = first_mismatch(expected[index], &(*actual)[index], item_place, variables)) return found;
    }
    return std::nullopt;
  }
  const Json wanted = variables.value(expected);
  if (wanted == *actual) return std::nullopt;
  return instead_of(brief(wanted));
}

}  // namespace parley::internal::run
