#pragma once

#include <cstdint>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal::contract {

/// The kinds of value that keywords tell apart. Integers are numbers.
enum class Family : std::uint8_t { null, boolean, number, string, array, object, every };

Family family_of(const Json& value) noexcept;
/// The name that `type` uses.
std::string_view family_name(Family family) noexcept;

/// What the diff does with a keyword.
enum class Treatment : std::uint8_t {
  ignored,     ///< Says nothing about values.
  note,        ///< Says something to people only.
  unknown,     ///< May mean something to someone.
  combines,    ///< Brings other schemas to bear on the same value.
  selects,     ///< `type`, `enum` and `const`.
  measures,    ///< A bound that a single value is easily held against.
  understood,  ///< Any other constraint that can be told wider from narrower.
  opaque,      ///< A constraint that can only be told the same or not.
  beyond,      ///< Its meaning depends on more than the schema it sits in.
};

/// The shape of a keyword's value.
enum class Form : std::uint8_t {
  any,
  number,
  boolean,
  text,
  list,
  texts,
  types,
  schema,
  schemas,
  schema_or_list,
  schema_map
};

struct Keyword {
  Treatment treatment = Treatment::unknown;
  Family family = Family::every;
  Form form = Form::any;

  [[nodiscard]] bool applies_to(Family other) const noexcept { return family == Family::every || family == other; }
  [[nodiscard]] bool well_formed(const Json& value) const noexcept;
};

Keyword keyword_named(std::string_view name);

}  // namespace parley::internal::contract
