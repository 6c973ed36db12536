#include "toolkit/contract/shape.hpp"

#include <algorithm>
#include <charconv>

#include "client/base/text.hpp"

namespace parley::internal::contract {
namespace {

constexpr std::size_t deepest_combination = 100;

template <class T>
void append_new(std::vector<T>& list, const std::vector<T>& more) {
  if (more.empty()) return;
  std::set<T> seen(list.begin(), list.end());
  for (const T& item : more)
    if (seen.insert(item).second) list.push_back(item);
}

std::size_t expansion_weight(const Expansion& expansion) {
  std::size_t total = expansion.noted.size();
  for (const Facets& facets : expansion.alternatives) total += 1 + facets.size();
  return total;
}

/// One step of a JSON Pointer inside a URI fragment.
std::string fragment_step(std::string_view text) {
  std::string step;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      step += static_cast<char>(byte);
      at += 2;
    } else if (text.substr(at, 2) == "~0" || text.substr(at, 2) == "~1") {
      step += text[++at] == '0' ? '~' : '/';
    } else {
      step += text[at];
    }
  }
  return step;
}

/// Whether one member, required of all these objects, has another value in each.
bool told_apart(const std::vector<const Variant*>& objects) {
  std::map<std::string_view, std::set<std::string>> values;
  for (const Variant* object : objects)
    for (const auto& [name, value] : object->tags()) values[name].insert(value);
  return std::ranges::any_of(values, [&](const auto& tag) { return tag.second.size() == objects.size(); });
}

}  // namespace

std::size_t weight_of(const Json& value) {
  std::size_t total = 1 + value.string_or({}).size() / 16;
  for (const Json& item : value) total += weight_of(item);
  for (const auto& [key, member] : value.members()) total += key.size() / 16 + weight_of(member);
  return total;
}

bool mentions(const Json& value, std::initializer_list<std::string_view> keys) {
  const auto inside = [&](const Json& part) { return mentions(part, keys); };
  return std::ranges::any_of(keys, [&](std::string_view key) { return value[key].is_string(); }) ||
         std::ranges::any_of(value, inside) || std::ranges::any_of(value.members(), inside, &Json::Member::value);
}

ShapeReader::ShapeReader(const Json& root, Allowance& allowance)
    : root_(root),
      allowance_(allowance),
      draft_07_(root["$schema"].string_or({}).find("/draft-0") != std::string_view::npos),
      changes_base_(
          std::ranges::any_of(root.members(), [](const auto& part) { return mentions(part.value, {"$id"}); })) {
  constexpr std::size_t passes = 64;
  allowance_.grant(passes * (weight_of(root) + 16));
}

Expansion ShapeReader::expand(const Conjunction& schemas) {
  Expansion all;
  for (const Json* schema : schemas) intersect(all, expand(*schema));
  return all;
}

const Expansion& ShapeReader::expand(const Json& schema) {
  // What a schema finds here while it is still being expanded, it has reached through a cycle.
  const auto [entry, added] = expansions_.try_emplace(&schema);
  Expansion& expansion = entry->second;
  if (!added) return expansion;
  expansion.obstacle = "its references go in a circle or too deep";
  if (depth_ == deepest_combination) return expansion;
  ++depth_;
  expansion = combine(schema);
  --depth_;
  return expansion;
}

Expansion ShapeReader::own_keywords(const Json& schema) {
  Expansion own;
  const bool ignored = draft_07_ && schema.contains("$ref");
  for (const auto& [key, value] : schema.members()) {
    const Keyword keyword = keyword_named(key);
    if (keyword.treatment == Treatment::beyond || (key == "prefixItems" && (draft_07_ || schema["items"].is_array())))
      return {.obstacle = concat("it uses ", key)};
    if (!keyword.well_formed(value)) return {.obstacle = concat("its ", key, " is malformed")};
    if (keyword.treatment == Treatment::note || keyword.treatment == Treatment::unknown) own.noted = {&schema};
    const bool constrains =
        keyword.treatment > Treatment::combines && !(key == "additionalProperties" && value == true);
    if (constrains || (ignored && keyword.treatment == Treatment::combines && key != "$ref"))
      own.alternatives = {{{&schema, ignored ? Facet::Part::beside_reference : Facet::Part::keywords}}};
  }
  if (!ignored && (schema["not"] == Json() || schema["not"] == true)) own.alternatives.clear();
  return own;
}

Expansion ShapeReader::combine(const Json& schema) {
  if (schema == true) return {};
  if (schema == false) return {.alternatives = {}};
  if (!schema.is_object()) return {.obstacle = "it is not a schema"};
  Expansion all = own_keywords(schema);
  if (!all.obstacle.empty()) return all;
  if (const Json* reference = schema.find("$ref")) {
    const Json* target = resolve(reference->as_string());
    if (target == nullptr) return {.obstacle = concat("it refers to ", in_quotes(reference->as_string()))};
    intersect(all, expand(*target));
    if (draft_07_) return all;
  }
  for (const Json& member : schema["allOf"]) intersect(all, expand(member));
  for (const std::string_view keyword : {"anyOf", "oneOf"}) {
    if (!schema.contains(keyword)) continue;
    std::vector<Expansion> members;
    for (const Json& member : schema[keyword]) {
      members.emplace_back();
      intersect(members.back(), all);
      intersect(members.back(), expand(member));
    }
    if (keyword == "anyOf" || disjoint(members)) {
      all = unite(members);
    } else {
      intersect(all, {.alternatives = {{{&schema, Facet::Part::overlapping_one_of}}}});
    }
  }
  return all;
}

void ShapeReader::intersect(Expansion& left, const Expansion& right) {
  allowance_.spend(expansion_weight(left) * std::max<std::size_t>(right.alternatives.size(), 1) +
                   expansion_weight(right) * std::max<std::size_t>(left.alternatives.size(), 1));
  std::vector<Facets> product;
  for (const Facets& first : left.alternatives)
    for (const Facets& second : right.alternatives) append_new(product.emplace_back(first), second);
  left.alternatives.clear();
  append_new(left.alternatives, product);
  append_new(left.noted, right.noted);
  if (left.obstacle.empty()) left.obstacle = right.obstacle;
}

Expansion ShapeReader::unite(const std::vector<Expansion>& members) {
  Expansion repeated{.alternatives = {}};
  for (const Expansion& member : members) {
    repeated.alternatives.insert(repeated.alternatives.end(), member.alternatives.begin(), member.alternatives.end());
    repeated.noted.insert(repeated.noted.end(), member.noted.begin(), member.noted.end());
    if (!member.obstacle.empty()) repeated.obstacle = member.obstacle;
  }
  Expansion once;
  intersect(once, repeated);
  return once;
}

bool ShapeReader::disjoint(const std::vector<Expansion>& members) {
  std::set<std::string_view> literals;
  std::set<Family> literal_families;
  std::map<Family, std::vector<const Variant*>> variants;
  for (const Expansion& member : members) {
    const Shape& each = shape(member.alternatives);
    if (!member.obstacle.empty() || !each.exact) return false;
    allowance_.spend(each.literals.size());
    for (const auto& [text, value] : each.literals) {
      if (!literals.insert(text).second) return false;
      literal_families.insert(family_of(value));
    }
    for (const Variant& variant : each.variants) {
      allowance_.spend(variant.weight());
      variants[variant.family].push_back(&variant);
    }
  }
  return std::ranges::all_of(variants, [&](const auto& family) {
    return !literal_families.contains(family.first) && (family.second.size() == 1 || told_apart(family.second));
  });
}

const Shape& ShapeReader::shape(const std::vector<Facets>& alternatives) {
  const auto [entry, added] = shapes_.try_emplace(alternatives);
  Shape& shape = entry->second;
  if (!added) return shape;
  for (const Facets& facets : alternatives) {
    const Variant any{Family::every, facets};
    for (const Json* type : any.all("type")) allowance_.spend(type->size());
    add_literals(shape, facets);
    if (!any.all("enum").empty() || !any.all("const").empty()) continue;
    for (const Family family : {Family::number, Family::string, Family::array, Family::object})
      if (Variant variant{family, facets}; variant.possible()) shape.variants.push_back(std::move(variant));
  }
  return shape;
}

void ShapeReader::add_literals(Shape& shape, const Facets& facets) {
  const Variant any{Family::every, facets};
  std::vector<Json> lists;
  for (const Json* list : any.all("enum")) lists.push_back(*list);
  for (const Json* value : any.all("const")) lists.push_back(Json::array({*value}));
  if (lists.empty()) lists.push_back(Json::array({nullptr, true, false}));

  std::map<std::string, Json> common;
  for (const Json& list : lists) {
    allowance_.spend(weight_of(list));
    std::map<std::string, Json> next;
    for (const Json& value : list)
      if (std::string text = literal_text(value); &list == lists.data() || common.contains(text))
        next.emplace(std::move(text), value);
    common = std::move(next);
  }
  for (const auto& [text, value] : common) {
    const Variant variant{family_of(value), facets};
    if (!variant.possible()) continue;
    for (const Facet& facet : facets) allowance_.spend(facet.schema->size());
    const auto accepted = variant.accepts(value);
    if (accepted != false) shape.literals.emplace(text, value);
    if (!accepted) shape.exact = false;
  }
}

const Json* ShapeReader::resolve(std::string_view reference) const {
  if (changes_base_ || (reference != "#" && !reference.starts_with("#/"))) return nullptr;
  const Json* at = &root_;
  for (reference.remove_prefix(1); at != nullptr && !reference.empty();) {
    const std::size_t end = std::min(reference.find('/', 1), reference.size());
    const std::string step = fragment_step(reference.substr(1, end - 1));
    reference.remove_prefix(end);
    std::size_t index = at->size();
    std::from_chars(step.data(), step.data() + step.size(), index);
    at = at->is_array() && index < at->size() ? &(*at)[index] : at->find(step);
  }
  return at;
}

}  // namespace parley::internal::contract
