#include "client/schema/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "client/base/text.hpp"
#include "client/json/number.hpp"

namespace parley::internal::schema {
namespace {

std::optional<std::uint64_t> whole_magnitude(const Json& number) {
  if (number.fits_uint()) return number.as_uint();
  if (number.fits_int()) return 0 - static_cast<std::uint64_t>(number.as_int());
  return std::nullopt;
}

/// For huge numbers that share a double, and so a sign: the longer or later digits are further from zero.
[[gnu::noinline]] std::strong_ordering compare_digits(const Json& left, const Json& right) {
  const std::string one = left.dump();
  const std::string other = right.dump();
  if (!is_plain_integer(one) || !is_plain_integer(other)) return std::strong_ordering::equal;
  const std::pair<std::size_t, std::string_view> first(one.size(), one);
  const std::pair<std::size_t, std::string_view> second(other.size(), other);
  return one.starts_with('-') ? second <=> first : first <=> second;
}

std::size_t mix_hashes(std::size_t first, std::size_t second) noexcept {
  const std::uint64_t product = (std::uint64_t{first} * 31 + second + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::size_t>(product ^ (product >> 29));
}

}  // namespace

TypeSet types_named(std::string_view name) noexcept {
  constexpr std::array<std::string_view, 7> names{"null", "boolean", "integer", "number", "string", "array", "object"};
  if (name == "number") return number_types;
  return (1U << (std::ranges::find(names, name) - names.begin())) & all_types;
}

std::string describe_types(TypeSet types) {
  if ((types & number_types) == number_types) types &= ~type_bit(JsonType::integer);
  std::vector<std::string_view> words;
  for (const JsonType type : {JsonType::object, JsonType::array, JsonType::string, JsonType::real, JsonType::integer,
                              JsonType::boolean, JsonType::null})
    if ((types & type_bit(type)) != 0) words.push_back(describe(type));
  return join(words, " or ");
}

bool has_type(const Json& value, TypeSet types) {
  if ((types & type_bit(value.type())) != 0) return true;
  if (!value.is_number() || (types & type_bit(JsonType::integer)) == 0) return false;
  return std::isinf(value.as_double()) ? !value.digits().empty() : std::fmod(value.as_double(), 1) == 0;
}

std::partial_ordering compare_numbers(const Json& left, const Json& right) {
  if (left.fits_int() && right.fits_int()) return left.as_int() <=> right.as_int();
  if (left.fits_uint() && right.fits_uint()) return left.as_uint() <=> right.as_uint();
  const double nearest = left.as_double();
  if (nearest != right.as_double() || std::abs(nearest) < 0x1p63) return nearest <=> right.as_double();
  return compare_digits(left, right);
}

bool is_multiple(const Json& number, const Json& divisor) {
  const auto whole = whole_magnitude(number);
  const auto whole_divisor = whole_magnitude(divisor);
  if (whole && whole_divisor) return *whole % *whole_divisor == 0;
  if (whole_divisor && *whole_divisor < std::numeric_limits<std::uint64_t>::max() / 10 &&
      is_plain_integer(number.digits())) {
    std::uint64_t remainder = 0;
    for (const char digit : number.digits())
      if (digit != '-') remainder = (remainder * 10 + static_cast<unsigned>(digit - '0')) % *whole_divisor;
    return remainder == 0;
  }
  const double quotient = number.as_double() / divisor.as_double();
  if (!std::isfinite(quotient)) return std::fmod(number.as_double(), divisor.as_double()) == 0;
  // Decimal fractions are inexact in binary, and 19.99 is meant to be a multiple of 0.01.
  return std::abs(quotient - std::round(quotient)) <= 2 * std::numeric_limits<double>::epsilon() * std::abs(quotient);
}

std::size_t count_code_points(std::string_view text) noexcept {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::size_t weigh(const Json& value) noexcept {
  std::size_t weight = 1 + (value.string_or({}).size() + value.digits().size()) / 16;
  for (const Json& item : value) weight += weigh(item);
  for (const auto& [key, member] : value.members()) weight += key.size() / 16 + weigh(member);
  return weight;
}

std::size_t hash_value(const Json& value) {
  constexpr std::hash<std::string_view> hash_text;
  if (value.is_string()) return hash_text(value.as_string());
  if (value.fits_int()) return static_cast<std::size_t>(value.as_int());
  if (value.fits_uint()) return static_cast<std::size_t>(value.as_uint());
  if (value.is_number()) return std::hash<double>()(value.as_double());
  std::size_t hash = mix_hashes(type_bit(value.type()), value.is_bool() && value.as_bool() ? 1 : 0);
  for (const Json& item : value) hash = mix_hashes(hash, hash_value(item));
  for (const auto& [key, member] : value.members()) hash += mix_hashes(hash_text(key), hash_value(member));
  return hash;
}

std::vector<Hashed> hash_items(const Json& array) {
  std::vector<Hashed> hashes;
  hashes.reserve(array.size());
  for (const Json& item : array) hashes.emplace_back(hash_value(item), hashes.size());
  std::ranges::sort(hashes);
  return hashes;
}

Violation mismatch_at(const Place& place, std::string_view expected, const Json& found) {
  detail::Decoder decoder;
  decoder.mismatch(place, expected, found);
  return decoder.violation();
}

}  // namespace parley::internal::schema
