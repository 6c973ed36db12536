// The keywords of each dialect and the values that they take. This stands in for the metaschemas.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "client/schema/values.hpp"
#include "parley/schema.hpp"

namespace parley::internal::schema {

/// What a keyword's value must be.
enum class Shape : std::uint8_t {
  anything,
  boolean,
  string,
  array,
  object,
  number,
  positive,
  count,
  type,
  names,
  names_by_key,
  schema,
  schemas,
  schema_or_schemas,
  schemas_by_key,
  schemas_or_names_by_key
};

/// The groups of keywords that a custom metaschema can leave out. Notes never decide whether a value is valid.
enum class Vocabulary : std::uint8_t { core, applicator, unevaluated, validation, notes };

struct Keyword {
  std::string_view name;
  Shape shape;
  Vocabulary vocabulary;
  std::optional<Dialect> only{};
};

/// Null for a name that the dialect does not define.
const Keyword* find_keyword(std::string_view name, Dialect dialect);

/// The dialect whose metaschema has this URI.
std::optional<Dialect> dialect_named(std::string_view uri);

/// What the value should have been, such as "an array of schemas", or nothing if it fits. Subschemas are not looked at.
std::string_view unmet_shape(Shape shape, const Json& value);

/// Visits the subschemas in the value of a keyword, which sits at `place` and fits its shape.
void for_each_subschema(Shape shape, const Json& value, const Place& place,
                        const std::function<void(const Json&, const Place&)>& visit);

inline constexpr std::string_view a_schema = "a schema (an object or a boolean)";

}  // namespace parley::internal::schema
