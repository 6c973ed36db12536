// What JSON Schema asks about a value: its type, size, order and identity.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parley/fields.hpp"
#include "parley/json.hpp"

namespace parley::internal::schema {

using detail::Place;

/// One bit for each `JsonType`.
using TypeSet = unsigned;
constexpr TypeSet type_bit(JsonType type) noexcept { return 1U << static_cast<unsigned>(type); }
inline constexpr TypeSet all_types = 0x7f;
inline constexpr TypeSet number_types = type_bit(JsonType::integer) | type_bit(JsonType::real);

/// The types that a name such as "number" stands for. None for an unknown name.
TypeSet types_named(std::string_view name) noexcept;
inline bool is_type_name(const Json& value) { return types_named(value.string_or({})) != 0; }
/// Such as "a string or null".
std::string describe_types(TypeSet types);
/// 1.0 counts as an integer.
bool has_type(const Json& value, TypeSet types);

/// Exact for 64-bit integers.
std::partial_ordering compare_numbers(const Json& left, const Json& right);
bool is_multiple(const Json& number, const Json& divisor);
std::size_t count_code_points(std::string_view text) noexcept;

/// What a pass over a value costs: one for each value in it, and one for every 16 bytes of text.
std::size_t weigh(const Json& value) noexcept;

/// Equal values have equal hashes.
std::size_t hash_value(const Json& value);
/// An item's hash and its index.
using Hashed = std::pair<std::size_t, std::size_t>;
/// Sorted, so that equal items are neighbours.
std::vector<Hashed> hash_items(const Json& array);

/// "must be `expected`, not `found`", in the words that typed decoding uses too.
Violation mismatch_at(const Place& place, std::string_view expected, const Json& found);

}  // namespace parley::internal::schema
