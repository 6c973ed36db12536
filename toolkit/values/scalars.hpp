// Numbers and strings for a schema that has no references or unions left.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "parley/json.hpp"
#include "toolkit/values/random.hpp"

namespace parley::internal::values {

/// The value of a keyword such as `minItems`, or `fallback`.
std::size_t count_or(const Json& keyword, std::size_t fallback);

/// Numbers that fit the schema and often break programs. The most ordinary comes first.
std::vector<Json> edge_numbers(const Json& schema, bool whole);
std::optional<Json> random_number(const Json& schema, bool whole, Random& random);

/// Strings that fit the schema and often break programs. The most ordinary comes first.
std::vector<Json> edge_strings(const Json& schema, std::size_t huge_length, Random& random);
std::optional<Json> random_string(const Json& schema, Random& random);

}  // namespace parley::internal::values
