#include "toolkit/fuzz/shrinking.hpp"

#include <cmath>
#include <string>

namespace parley::internal::fuzz {
namespace {

/// A longer array is made shorter before its items are looked at.
constexpr std::size_t max_items_to_simplify = 8;

void add_shorter_strings(std::vector<Json>& values, std::string_view text) {
  std::vector<std::string_view> characters;
  for (std::size_t start = 0, end = 1; start < text.size(); ++end) {
    if (end < text.size() && (text[end] & 0xC0) == 0x80) continue;
    characters.push_back(text.substr(start, end - start));
    start = end;
  }
  for (const auto& kept : shorter_lists(characters)) {
    std::string shorter;
    for (const std::string_view character : kept) shorter += character;
    values.emplace_back(std::move(shorter));
  }
}

void add_smaller_numbers(std::vector<Json>& values, const Json& number) {
  if (number.is_integer() && number.fits_int()) {
    for (std::int64_t step = number.as_int(); step != 0; step /= 2) values.emplace_back(number.as_int() - step);
    return;
  }
  // The largest power of ten that is a 64-bit integer.
  constexpr double largest = 1e18;
  const double real = number.as_double();
  values.emplace_back(static_cast<std::int64_t>(std::abs(real) < largest ? real : std::copysign(largest, real)));
}

}  // namespace

std::vector<Json> simpler_values(const Json& value, const Json& plain) {
  std::vector<Json> values;
  if (value == plain) return values;
  if (!plain.is_null()) values.push_back(plain);
  if (value.is_string()) add_shorter_strings(values, value.as_string());
  if (value.is_number()) add_smaller_numbers(values, value);
  for (const auto& member : value.members())
    if (!plain.contains(member.key)) values.push_back(Json(value).erase(member.key));
  for (const auto& [key, member] : value.members())
    for (const Json& simpler : simpler_values(member, plain[key])) values.push_back(Json(value).set(key, simpler));

  const std::vector<Json> items(value.begin(), value.end());
  for (const std::vector<Json>& shorter : shorter_lists(items)) values.push_back(Json::array(shorter));
  for (std::size_t index = 0; index < items.size() && items.size() <= max_items_to_simplify; ++index) {
    std::vector<Json> changed = items;
    for (const Json& simpler : simpler_values(items[index], plain[index < plain.size() ? index : 0])) {
      changed[index] = simpler;
      values.push_back(Json::array(changed));
    }
  }
  return values;
}

}  // namespace parley::internal::fuzz
