#include "toolkit/contract/variant.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "client/base/text.hpp"

namespace parley::internal::contract {
namespace {

bool names_type(const Json& type, std::string_view name) {
  const auto is_it = [&](const Json& each) { return each.string_or({}) == name; };
  return is_it(type) || std::ranges::any_of(type, is_it);
}

long double exact_number(const Json& number) {
  if (number.fits_int()) return static_cast<long double>(number.as_int());
  return number.fits_uint() ? static_cast<long double>(number.as_uint()) : number.as_double();
}

long double measure_of(const Json& value) {
  if (value.is_number()) return exact_number(value);
  if (!value.is_string()) return static_cast<long double>(value.size());
  return static_cast<long double>(std::ranges::count_if(value.as_string(), [](char c) { return (c & 0xC0) != 0x80; }));
}

const Json& tuple_of(const Json& schema) {
  return schema["items"].is_array() ? schema["items"] : schema["prefixItems"];
}

Json with_plain_numbers(const Json& value) {
  if (value.fits_int()) return value.as_int();
  if (value.fits_uint()) return value.as_uint();
  if (value.empty()) return value;
  Json plain = value.is_array() ? Json::array() : Json();
  for (const Json& item : value) plain.push_back(with_plain_numbers(item));
  for (const auto& [key, member] : value.members()) plain.set(key, with_plain_numbers(member));
  return plain;
}

/// Every member name is a string, so this common `propertyNames` says nothing.
bool says_nothing(std::string_view keyword, const Json& value) {
  return keyword == "propertyNames" && value.size() == 1 && value["type"] == "string";
}

}  // namespace

std::string literal_text(const Json& value) { return with_plain_numbers(value).dump({.sort_keys = true}); }

std::vector<const Json*> Variant::all(std::string_view keyword) const {
  std::vector<const Json*> values;
  for (const auto& [schema, part] : facets)
    if (const Json* value = schema->find(keyword); value != nullptr && part == Facet::Part::keywords)
      values.push_back(value);
  return values;
}

bool Variant::possible() const {
  return std::ranges::all_of(all("type"), [&](const Json* type) {
    return names_type(*type, family_name(family)) || (family == Family::number && names_type(*type, "integer"));
  });
}

bool Variant::whole_numbers() const {
  return family == Family::number &&
         (std::ranges::any_of(all("type"), [](const Json* type) { return !names_type(*type, "number"); }) ||
          std::ranges::any_of(all("multipleOf"), [](const Json* step) { return step->fits_int(); }));
}

std::string_view Variant::type_name() const { return whole_numbers() ? "integer" : family_name(family); }

Bound Variant::bound(End end, bool whole) const {
  constexpr std::array<std::string_view, 6> nouns{"", "", "imum", "Length", "Items", "Properties"};
  const bool lower = end == End::lower;
  Bound tightest;
  if (family < Family::number) return tightest;
  if (lower && family != Family::number) tightest.value = 0;
  const auto tighten = [&](std::string_view keyword, bool inclusive) {
    for (const Json* value : all(keyword))
      tightest = std::min(tightest, Bound{lower ? -exact_number(*value) : exact_number(*value), inclusive});
  };
  tighten(concat(lower ? "min" : "max", nouns[static_cast<std::size_t>(family)]), true);
  if (family == Family::number) tighten(lower ? "exclusiveMinimum" : "exclusiveMaximum", false);
  if (!whole || std::abs(tightest.value) >= 0x1p53) return tightest;
  return {tightest.inclusive ? std::floor(tightest.value) : std::ceil(tightest.value) - 1};
}

std::optional<bool> Variant::accepts(const Json& value) const {
  if (family_of(value) != family) return false;
  const long double measure = measure_of(value);
  if (whole_numbers() && std::floor(measure) != measure) return false;
  if (Bound{measure} > bound(End::upper, false) || Bound{-measure} > bound(End::lower, false)) return false;
  for (const auto& [schema, part] : facets) {
    if (part != Facet::Part::keywords) return std::nullopt;
    for (const auto& member : schema->members()) {
      const Keyword keyword = keyword_named(member.key);
      const bool hard = keyword.treatment == Treatment::understood || keyword.treatment == Treatment::opaque;
      if (hard && keyword.applies_to(family) && (member.key != "format" || family == Family::string))
        return std::nullopt;
    }
  }
  return true;
}

std::vector<Opaque> Variant::opaque() const {
  std::vector<Opaque> found;
  std::size_t group = 0;
  for (const auto& [schema, part] : facets) {
    const std::size_t had = found.size();
    for (const auto& [key, value] : schema->members()) {
      const Keyword keyword = keyword_named(key);
      const bool counts = part == Facet::Part::keywords             ? keyword.treatment == Treatment::opaque
                          : part == Facet::Part::overlapping_one_of ? key == "oneOf"
                                                                    : keyword.treatment >= Treatment::combines;
      if (counts && key != "$ref" && keyword.applies_to(family) && !says_nothing(key, value))
        found.push_back({concat(std::to_string(group), key), key, &value});
    }
    if (found.size() != had) ++group;
  }
  std::ranges::sort(found, {}, &Opaque::label);
  return found;
}

std::size_t Variant::tuple_size() const {
  std::size_t size = 0;
  for (const auto& [schema, part] : facets)
    if (part == Facet::Part::keywords) size = std::max(size, tuple_of(*schema).size());
  return size;
}

Conjunction Variant::item(std::size_t index) const {
  Conjunction schemas;
  for (const auto& [schema, part] : facets) {
    const Json& tuple = tuple_of(*schema);
    const Json* rest = schema->find((*schema)["items"].is_array() ? "additionalItems" : "items");
    const Json* found = index < tuple.size() ? &tuple[index] : rest;
    if (found != nullptr && part == Facet::Part::keywords) schemas.push_back(found);
  }
  return schemas;
}

std::set<std::string_view> Variant::declared() const {
  std::set<std::string_view> names;
  for (const Json* properties : all("properties"))
    for (const auto& property : properties->members()) names.insert(property.key);
  return names;
}

std::set<std::string_view> Variant::required() const {
  std::set<std::string_view> names;
  for (const Json* list : all("required"))
    for (const Json& name : *list) names.insert(name.as_string());
  return names;
}

Conjunction Variant::member(std::optional<std::string_view> name) const {
  Conjunction schemas;
  for (const auto& [schema, part] : facets) {
    const Json* found = name ? (*schema)["properties"].find(*name) : nullptr;
    if (found == nullptr) found = schema->find("additionalProperties");
    if (found != nullptr && part == Facet::Part::keywords) schemas.push_back(found);
  }
  return schemas;
}

std::map<std::string_view, std::string> Variant::tags() const {
  std::map<std::string_view, std::string> found;
  if (family != Family::object) return found;
  constexpr std::size_t longest_tag = 256;
  const auto needed = required();
  for (const Json* properties : all("properties")) {
    for (const auto& [name, schema] : properties->members()) {
      const Json* only = schema["enum"].size() == 1 ? schema["enum"].begin() : schema.find("const");
      const bool brief = only != nullptr && only->empty() && only->string_or({}).size() <= longest_tag;
      if (brief && needed.contains(name) && !schema.contains("$ref")) found[name] = literal_text(*only);
    }
  }
  return found;
}

std::size_t Variant::weight() const {
  std::size_t total = 1;
  for (const auto& facet : facets) {
    const Json& schema = *facet.schema;
    total += schema.size() + schema["properties"].size() + schema["required"].size() + schema["type"].size() +
             schema["pattern"].string_or({}).size() / 16;
  }
  return total;
}

}  // namespace parley::internal::contract
