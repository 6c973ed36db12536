// Reading and comparing values.
#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "client/base/utf8.hpp"
#include "client/json/number.hpp"
#include "client/json/storage.hpp"
#include "client/json/words.hpp"
#include "parley/error.hpp"

namespace parley {
namespace {

// These two are not inlined, which keeps the common paths and the recursion of `==` light.

/// Whether a real within the range of 64 bits is a whole number, and not merely rounded to one.
[[gnu::noinline]] bool is_whole(const Json& number) noexcept {
  const double real = internal::JsonAccess::node(number).real;
  const std::string_view digits = number.digits();
  return std::trunc(real) == real &&
         (digits.empty() || internal::is_exactly(digits, static_cast<std::uint64_t>(std::abs(real))));
}

[[gnu::noinline]] bool same_number(const Json& left, const Json& right) noexcept {
  if (left.is_integer() || right.is_integer()) {
    if (left.fits_int() && right.fits_int()) return left.as_int() == right.as_int();
    return left.fits_uint() && right.fits_uint() && left.as_uint() == right.as_uint();
  }
  if (left.as_double() != right.as_double()) return false;
  const bool integers = internal::is_plain_integer(left.digits()) && internal::is_plain_integer(right.digits());
  return (!integers && std::isfinite(left.as_double())) || left.digits() == right.digits();
}

}  // namespace

std::string internal::expectation(std::string_view expected, const Json& found) {
  // Enough to recognise a value by, on one line.
  constexpr std::size_t longest_shown = 40;
  std::string shown(describe(found.type()));
  if (found.is_string()) shown = Json(excerpt(found.as_string(), longest_shown)).dump();
  if (found.is_number() || found.is_bool()) shown = excerpt(found.dump(), longest_shown);
  return "must be " + std::string(expected) + ", not " + shown;
}

std::string_view Json::digits() const noexcept {
  if (type() != JsonType::real || node_.storage == nullptr) return {};
  return internal::NumberToken(static_cast<const internal::Storage*>(node_.storage)->text.data() + node_.size).text;
}

bool Json::fits_int() const noexcept {
  if (is_integer()) return !node_.above_int64;
  return type() == JsonType::real && node_.real >= -0x1p63 && node_.real < 0x1p63 && is_whole(*this);
}

bool Json::fits_uint() const noexcept {
  if (is_integer()) return node_.above_int64 || node_.integer >= 0;
  return type() == JsonType::real && node_.real >= 0 && node_.real < 0x1p64 && is_whole(*this);
}

bool Json::as_bool() const {
  if (!is_bool()) mismatch("a boolean");
  return node_.integer != 0;
}

std::int64_t Json::as_int() const {
  if (!fits_int()) mismatch("a 64-bit integer");
  return is_integer() ? node_.integer : static_cast<std::int64_t>(node_.real);
}

std::uint64_t Json::as_uint() const {
  if (!fits_uint()) mismatch("an unsigned 64-bit integer");
  return is_integer() ? static_cast<std::uint64_t>(node_.integer) : static_cast<std::uint64_t>(node_.real);
}

double Json::as_double() const {
  if (!is_number()) mismatch("a number");
  if (!is_integer()) return node_.real;
  return node_.above_int64 ? static_cast<double>(as_uint()) : static_cast<double>(node_.integer);
}

void Json::mismatch(std::string_view expected) const {
  throw ValidationError("a JSON value is of the wrong kind", {{"", internal::expectation(expected, *this)}});
}

const Json& Json::absent() noexcept {
  // Never destroyed, so that lookups keep working while the program exits.
  union Immortal {
    Json value;
    constexpr Immortal() : value(nullptr) {}
    ~Immortal() {}  // NOLINT(modernize-use-equals-default)
  };
  static constinit const Immortal null;
  return null.value;
}

const Json& Json::operator[](std::size_t index) const& noexcept {
  return is_array() && index < size() ? begin()[index] : absent();
}

bool operator==(const Json& left, const Json& right) noexcept {
  if (left.is_number() && right.is_number()) return same_number(left, right);
  if (left.type() != right.type() || left.node_.size != right.node_.size) return false;
  // Booleans and nulls compare by their bits, and so do copies of one value.
  if (left.is_bool()) return left.node_.integer == right.node_.integer;
  if (left.is_null() || left.node_.data == right.node_.data) return true;
  if (left.is_string()) return left.string_or({}) == right.string_or({});
  if (left.is_array()) return std::equal(left.begin(), left.end(), right.begin());
  return std::ranges::all_of(left.members(), [&](const Json::Member& member) {
    const Json* other = right.find(member.key);
    return other != nullptr && *other == member.value;
  });
}

std::ostream& operator<<(std::ostream& out, const Json& value) { return out << value.dump(); }

std::string_view describe(JsonType type) noexcept {
  constexpr std::array<std::string_view, 7> words{"null",     "a boolean", "an integer", "a number",
                                                  "a string", "an array",  "an object"};
  return words[static_cast<std::size_t>(type)];
}

std::string pointer_to(std::string_view parent, std::string_view key) {
  std::string pointer = std::string(parent) + '/';
  for (const char c : key) pointer += c == '~' ? "~0" : c == '/' ? "~1" : std::string_view(&c, 1);
  return pointer;
}

}  // namespace parley
