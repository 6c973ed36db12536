#pragma once

#include <compare>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "toolkit/contract/keywords.hpp"

namespace parley::internal::contract {

/// Schemas that all apply to one value. They point into a document that outlives the comparison.
using Conjunction = std::vector<const Json*>;

/// The constraints that one schema object makes itself, leaving out those that it refers to.
struct Facet {
  enum class Part : std::uint8_t {
    keywords,
    overlapping_one_of,  ///< A `oneOf` that cannot be read as a union.
    beside_reference,    ///< Keywords that draft-07 ignores, though some validators do not.
  };
  const Json* schema = nullptr;
  Part part = Part::keywords;

  friend auto operator<=>(const Facet&, const Facet&) = default;  // NOLINT(modernize-use-nullptr)
};
using Facets = std::vector<Facet>;

/// The least or greatest number, length or count.
struct Bound {
  long double value = std::numeric_limits<long double>::infinity();  ///< Negated for a lower bound.
  bool inclusive = true;

  /// A tighter bound compares less.
  friend auto operator<=>(const Bound&, const Bound&) = default;  // NOLINT(modernize-use-nullptr)
};
enum class End : std::uint8_t { lower, upper };

/// A constraint that can only be told the same or not.
struct Opaque {
  std::string label;  ///< The keyword, and which of the schemas with such keywords it is in.
  std::string_view keyword;
  const Json* value;
};

/// The values of one family that meet some facets: one alternative of a schema.
struct Variant {
  Family family = Family::object;
  Facets facets{};

  friend auto operator<=>(const Variant&, const Variant&) = default;  // NOLINT(modernize-use-nullptr)

  /// The value of a keyword in each facet that has it.
  [[nodiscard]] std::vector<const Json*> all(std::string_view keyword) const;
  /// Whether `type` lets this family in.
  [[nodiscard]] bool possible() const;
  [[nodiscard]] bool whole_numbers() const;
  [[nodiscard]] std::string_view type_name() const;
  /// With `whole`, the nearest whole number inside the bound.
  [[nodiscard]] Bound bound(End end, bool whole) const;
  /// Nothing when that cannot be told from the type and bounds.
  [[nodiscard]] std::optional<bool> accepts(const Json& value) const;
  [[nodiscard]] std::vector<Opaque> opaque() const;

  [[nodiscard]] std::size_t tuple_size() const;
  [[nodiscard]] Conjunction item(std::size_t index) const;

  [[nodiscard]] std::set<std::string_view> declared() const;
  [[nodiscard]] std::set<std::string_view> required() const;
  /// With no name, what applies to undeclared members.
  [[nodiscard]] Conjunction member(std::optional<std::string_view> name) const;
  /// The required members that have only one value, which tell the objects of a union apart.
  [[nodiscard]] std::map<std::string_view, std::string> tags() const;

  /// The work that reading it takes.
  [[nodiscard]] std::size_t weight() const;
};

/// Text that is the same for equal values.
std::string literal_text(const Json& value);

}  // namespace parley::internal::contract
