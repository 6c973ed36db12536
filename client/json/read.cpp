// Reading and comparing values.
#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "client/base/utf8.hpp"
#include "client/json/storage.hpp"
#include "parley/error.hpp"
#include "parley/fields.hpp"

namespace parley {
namespace {

bool is_whole(double number) noexcept { return std::trunc(number) == number; }

bool same_number(const Json& left, const Json& right) noexcept {
  if (!left.is_integer() && !right.is_integer()) return left.as_double() == right.as_double();
  if (left.fits_int() && right.fits_int()) return left.as_int() == right.as_int();
  return left.fits_uint() && right.fits_uint() && left.as_uint() == right.as_uint();
}

std::string expectation(std::string_view expected, const Json& found) {
  const bool brief = found.is_number() || found.is_bool() || found.is_string();
  const std::string shown = !brief              ? std::string(describe(found.type()))
                            : found.is_string() ? Json(internal::excerpt(found.as_string(), 40)).dump()
                                                : found.dump();
  return "must be " + std::string(expected) + ", not " + shown;
}

}  // namespace

bool Json::fits_int() const noexcept {
  if (is_integer()) return !node_.above_int64;
  return type() == JsonType::real && is_whole(node_.real) && node_.real >= -0x1p63 && node_.real < 0x1p63;
}

bool Json::fits_uint() const noexcept {
  if (is_integer()) return node_.above_int64 || node_.integer >= 0;
  return type() == JsonType::real && is_whole(node_.real) && node_.real >= 0 && node_.real < 0x1p64;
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
  throw ValidationError("a JSON value is of the wrong kind", {{"", expectation(expected, *this)}});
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

std::string detail::Place::pointer() const {
  if (parent == nullptr) return {};
  return pointer_to(parent->pointer(), index ? std::to_string(*index) : std::string(key));
}

bool detail::Decoder::fail(const Place& place, std::string message) {
  violation_ = {place.pointer(), std::move(message)};
  return false;
}

bool detail::Decoder::mismatch(const Place& place, std::string_view expected, const Json& found) {
  return fail(place, expectation(expected, found));
}

void detail::Decoder::spend(std::size_t bytes) {
  if ((spent_ += bytes) > list_bytes_) throw LimitError("the entries of a value", "list_bytes", list_bytes_);
}

bool detail::Decoder::tolerated() {
  if (tolerate_) tolerate_(violation_);
  return static_cast<bool>(tolerate_);
}

}  // namespace parley
