#pragma once

#include <unordered_map>

#include "toolkit/contract/variant.hpp"

namespace parley::internal::contract {

/// The work left for one comparison. It starts in proportion to the schemas, so that no input can blow up.
class Allowance {
 public:
  struct Spent {};

  void grant(std::size_t units) noexcept { left_ += units; }
  void spend(std::size_t units) {
    if (units > left_) throw Spent();
    left_ -= units;
  }

 private:
  std::size_t left_ = 0;
};

/// How much there is to read in a value.
std::size_t weight_of(const Json& value);

/// A schema with `$ref`, `allOf`, `anyOf` and `oneOf` multiplied out.
struct Expansion {
  std::vector<Facets> alternatives{Facets()};  ///< None for `false`, and one without facets for `true`.
  Conjunction noted{};                         ///< The schemas on the way that have notes or unknown keywords.
  std::string obstacle{};                      ///< Why this is not the whole story, if it is not.

  [[nodiscard]] bool allows_nothing() const { return obstacle.empty() && alternatives.empty(); }
  [[nodiscard]] bool allows_anything() const {
    return obstacle.empty() && alternatives.size() == 1 && alternatives.front().empty();
  }
};

/// The values that a schema allows, in a form that is the same however it was written.
struct Shape {
  std::map<std::string, Json> literals{};  ///< By `literal_text`. Null and the booleans are always here.
  std::vector<Variant> variants{};
  bool exact = true;  ///< False when it cannot be told whether some literal belongs.
};

/// Works out the shapes within one root schema, which must outlive it. Its methods throw `Allowance::Spent`.
class ShapeReader {
 public:
  ShapeReader(const Json& root, Allowance& allowance);

  Expansion expand(const Conjunction& schemas);
  /// Equal alternatives give the same object, which lasts as long as the reader.
  const Shape& shape(const std::vector<Facets>& alternatives);
  [[nodiscard]] bool draft_07() const noexcept { return draft_07_; }

 private:
  const Expansion& expand(const Json& schema);
  Expansion own_keywords(const Json& schema);
  Expansion combine(const Json& schema);
  void intersect(Expansion& left, const Expansion& right);
  Expansion unite(const std::vector<Expansion>& members);
  bool disjoint(const std::vector<Expansion>& members);
  void add_literals(Shape& shape, const Facets& facets);
  [[nodiscard]] const Json* resolve(std::string_view reference) const;

  const Json& root_;
  Allowance& allowance_;
  bool draft_07_;
  bool changes_base_;
  std::size_t depth_ = 0;
  std::unordered_map<const Json*, Expansion> expansions_;
  std::map<std::vector<Facets>, Shape> shapes_;
};

/// Whether an object anywhere in a value has a string under one of these keys.
bool mentions(const Json& value, std::initializer_list<std::string_view> keys);

}  // namespace parley::internal::contract
