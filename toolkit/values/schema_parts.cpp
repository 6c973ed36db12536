#include "toolkit/values/schema_parts.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <vector>

#include "client/base/percent.hpp"
#include "client/schema/uri.hpp"

namespace parley::internal::values {
namespace {

using schema::type_bit;
using schema::TypeSet;

bool has_any_keyword(const Json& schema, std::initializer_list<std::string_view> keywords) {
  return std::ranges::any_of(keywords, [&](std::string_view keyword) { return schema.contains(keyword); });
}

Json both_schemas(const Json& first, const Json& second) { return {{"allOf", Json::array({first, second})}}; }

/// The items of `list` that are, or are not, in `other`.
Json items_among(const Json& list, const Json& other, bool wanted) {
  const auto hash = [](const Json& item) { return schema::hash_value(item); };
  const std::unordered_set<Json, decltype(hash)> known(other.begin(), other.end(), other.size(), hash);
  Json kept = Json::array();
  for (const Json& item : list)
    if (known.contains(item) == wanted) kept.push_back(item);
  return kept;
}

Json merged_keyword(std::string_view name, Json first, const Json& second) {
  if (first.is_number() && second.is_number()) {
    if (name.starts_with("min") || name == "exclusiveMinimum")
      return std::is_lt(schema::compare_numbers(first, second)) ? second : first;
    if (name.starts_with("max") || name == "exclusiveMaximum")
      return std::is_gt(schema::compare_numbers(first, second)) ? second : first;
  }
  if (first.is_array() && second.is_array()) {
    if (name == "enum") return items_among(first, second, true);
    if (name == "required" || name == "allOf")
      for (const Json& item : items_among(second, first, false)) first.push_back(item);
    return first;
  }
  if (name == "properties" && first.is_object()) {
    for (const auto& [key, property] : second.members())
      first.set(key, first.contains(key) && first[key] != property ? both_schemas(first[key], property) : property);
    return first;
  }
  if (name == "items" && first.is_object() && second.is_object()) return both_schemas(first, second);
  if (name == "additionalProperties" && second == false) return second;
  return first;
}

}  // namespace

void for_each_object(const Json& root, const std::function<void(const Json&)>& visit) {
  for (std::vector<const Json*> pending{&root}; !pending.empty();) {
    const Json& value = *pending.back();
    pending.pop_back();
    if (value.is_object()) visit(value);
    for (const Json& item : value) pending.push_back(&item);
    for (const auto& member : value.members()) pending.push_back(&member.value);
  }
}

References::References(const Json& root) : root_(root) {
  for_each_object(root, [this](const Json& schema) {
    const auto [id, anchor] = schema::split_fragment(schema["$id"].string_or({}));
    if (!id.empty()) by_id_.emplace(id, &schema);
    for (const std::string_view name :
         {anchor, schema["$anchor"].string_or({}), schema["$dynamicAnchor"].string_or({})})
      if (!name.empty()) by_anchor_.emplace(name, &schema);
  });
}

const Json* References::target_of(const Json& schema) const {
  const Json& reference = schema.contains("$ref") ? schema["$ref"] : schema["$dynamicRef"];
  if (!reference.is_string()) return nullptr;
  const auto [id, fragment] = schema::split_fragment(reference.as_string());
  const auto look_up = [](const auto& index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
  };
  const Json* document = id.empty() ? &root_ : look_up(by_id_, id);
  if (document == nullptr) return nullptr;
  const std::string pointer = percent_decoded(fragment);
  if (pointer.empty() || pointer.starts_with('/')) return schema::at_pointer(*document, pointer);
  return look_up(by_anchor_, pointer);
}

TypeSet declared_types(const Json& schema) {
  if (schema == false) return 0;
  TypeSet types = schema::types_named(schema["type"].string_or({}));
  for (const Json& name : schema["type"]) types |= schema::types_named(name.string_or({}));
  if (types == 0) return schema::all_types;
  return schema["nullable"] == true ? types | type_bit(JsonType::null) : types;
}

TypeSet likely_types(const Json& schema) {
  if (const TypeSet types = declared_types(schema); types != schema::all_types) return types;
  if (has_any_keyword(schema, {"properties", "required", "additionalProperties"})) return type_bit(JsonType::object);
  if (has_any_keyword(schema, {"items", "prefixItems", "minItems"})) return type_bit(JsonType::array);
  if (has_any_keyword(schema, {"pattern", "minLength", "maxLength"})) return type_bit(JsonType::string);
  if (has_any_keyword(schema, {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}))
    return schema::number_types;
  return schema::all_types;
}

Json type_keyword(TypeSet types) {
  Json names = Json::array();
  for (const char* name : {"object", "array", "string", "number", "integer", "boolean", "null"}) {
    const TypeSet named = schema::types_named(name);
    if ((types & named) != named) continue;
    names.push_back(name);
    types &= ~named;
  }
  return names.size() == 1 ? names[0] : names;
}

const Json& tuple_of(const Json& schema) {
  return schema["items"].is_array() ? schema["items"] : schema["prefixItems"];
}

const Json& item_schema(const Json& schema, std::size_t index) {
  if (index < tuple_of(schema).size()) return tuple_of(schema)[index];
  return schema["items"].is_array() ? schema["additionalItems"] : schema["items"];
}

Json merged(const Json& first, const Json& second) {
  const TypeSet types = declared_types(first) & declared_types(second);
  if (types == 0) return false;
  Json result = first.is_object() ? first : Json();
  for (const auto& [name, value] : second.members()) {
    const Json* own = result.find(name);
    if (own == nullptr || *own != value) result.set(name, own == nullptr ? value : merged_keyword(name, *own, value));
  }
  if (types != schema::all_types) result.set("type", type_keyword(types)).erase("nullable");
  return result;
}

}  // namespace parley::internal::values
