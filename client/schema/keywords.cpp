#include "client/schema/keywords.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace parley::internal::schema {
namespace {

constexpr auto keyword_table = [] {
  using enum Shape;
  using enum Vocabulary;
  using enum Dialect;
  auto table = std::to_array<Keyword>({
      {"$schema", string, core},
      {"$id", string, core},
      {"$ref", string, core},
      {"$anchor", string, core, draft_2020_12},
      {"$dynamicAnchor", string, core, draft_2020_12},
      {"$dynamicRef", string, core, draft_2020_12},
      {"$vocabulary", object, notes, draft_2020_12},
      {"$defs", schemas_by_key, notes, draft_2020_12},
      {"definitions", schemas_by_key, notes},
      {"$comment", string, notes},
      {"title", string, notes},
      {"description", string, notes},
      {"deprecated", boolean, notes, draft_2020_12},
      {"readOnly", boolean, notes},
      {"writeOnly", boolean, notes},
      {"default", anything, notes},
      {"examples", array, notes},
      {"format", string, notes},
      {"contentEncoding", string, notes},
      {"contentMediaType", string, notes},
      {"contentSchema", schema, notes, draft_2020_12},
      {"allOf", schemas, applicator},
      {"anyOf", schemas, applicator},
      {"oneOf", schemas, applicator},
      {"not", schema, applicator},
      {"if", schema, applicator},
      {"then", schema, applicator},
      {"else", schema, applicator},
      {"prefixItems", schemas, applicator, draft_2020_12},
      {"items", schema, applicator, draft_2020_12},
      {"items", schema_or_schemas, applicator, draft_07},
      {"additionalItems", schema, applicator, draft_07},
      {"contains", schema, applicator},
      {"properties", schemas_by_key, applicator},
      {"patternProperties", schemas_by_key, applicator},
      {"additionalProperties", schema, applicator},
      {"propertyNames", schema, applicator},
      {"dependentSchemas", schemas_by_key, applicator, draft_2020_12},
      {"dependencies", schemas_or_names_by_key, applicator, draft_07},
      {"unevaluatedItems", schema, unevaluated, draft_2020_12},
      {"unevaluatedProperties", schema, unevaluated, draft_2020_12},
      {"type", type, validation},
      {"const", anything, validation},
      {"enum", array, validation},
      {"multipleOf", positive, validation},
      {"minimum", number, validation},
      {"maximum", number, validation},
      {"exclusiveMinimum", number, validation},
      {"exclusiveMaximum", number, validation},
      {"minLength", count, validation},
      {"maxLength", count, validation},
      {"pattern", string, validation},
      {"minItems", count, validation},
      {"maxItems", count, validation},
      {"uniqueItems", boolean, validation},
      {"minContains", count, validation, draft_2020_12},
      {"maxContains", count, validation, draft_2020_12},
      {"minProperties", count, validation},
      {"maxProperties", count, validation},
      {"required", names, validation},
      {"dependentRequired", names_by_key, validation, draft_2020_12},
  });
  std::ranges::sort(table, {}, &Keyword::name);
  return table;
}();

bool is_name_list(const Json& value) {
  std::unordered_set<std::string_view> seen;
  return value.is_array() && std::all_of(value.begin(), value.end(), [&](const Json& name) {
           return name.is_string() && seen.insert(name.as_string()).second;
         });
}

bool every_member(const Json& object, bool (*fits)(const Json&)) {
  return object.is_object() && std::ranges::all_of(object.members(), fits, &Json::Member::value);
}

}  // namespace

const Keyword* find_keyword(std::string_view name, Dialect dialect) {
  for (auto keyword = std::ranges::lower_bound(keyword_table, name, {}, &Keyword::name);
       keyword != keyword_table.end() && keyword->name == name; ++keyword)
    if (keyword->only.value_or(dialect) == dialect) return &*keyword;
  return nullptr;
}

std::optional<Dialect> dialect_named(std::string_view uri) {
  if (uri.ends_with('#')) uri.remove_suffix(1);
  if (uri.starts_with("http://") || uri.starts_with("https://")) uri.remove_prefix(uri.find('/') + 2);
  if (uri == "json-schema.org/draft/2020-12/schema") return Dialect::draft_2020_12;
  if (uri == "json-schema.org/draft-07/schema") return Dialect::draft_07;
  return std::nullopt;
}

std::string_view unmet_shape(Shape shape, const Json& value) {
  const auto need = [](bool met, std::string_view words) { return met ? std::string_view() : words; };
  switch (shape) {
    case Shape::anything:
    case Shape::schema:
      return {};
    case Shape::boolean:
      return need(value.is_bool(), "a boolean");
    case Shape::string:
      return need(value.is_string(), "a string");
    case Shape::array:
      return need(value.is_array(), "an array");
    case Shape::object:
    case Shape::schemas_by_key:
      return need(value.is_object(), "an object");
    case Shape::number:
      return need(value.is_number(), "a number");
    case Shape::positive:
      return need(value.is_number() && value.as_double() > 0, "a number above 0");
    case Shape::count:
      return need(has_type(value, type_bit(JsonType::integer)) && value.as_double() >= 0, "an integer from 0 up");
    case Shape::type:
      return need(is_type_name(value) ||
                      (is_name_list(value) && !value.empty() && std::all_of(value.begin(), value.end(), is_type_name)),
                  "one or more of object, array, string, number, integer, boolean and null");
    case Shape::names:
      return need(is_name_list(value), "a list of distinct strings");
    case Shape::names_by_key:
      return need(every_member(value, is_name_list), "a map of lists of distinct strings");
    case Shape::schema_or_schemas:
      return need(!value.is_array() || !value.empty(), "one or more schemas");
    case Shape::schemas:
      return need(value.is_array() && !value.empty(), "a list of one or more schemas");
    case Shape::schemas_or_names_by_key:
      return need(every_member(value, [](const Json& member) { return !member.is_array() || is_name_list(member); }),
                  "a map of schemas or lists of distinct strings");
  }
  return {};
}

void for_each_subschema(Shape shape, const Json& value, const Place& place,
                        const std::function<void(const Json&, const Place&)>& visit) {
  if (shape == Shape::schema_or_schemas) shape = value.is_array() ? Shape::schemas : Shape::schema;
  if (shape == Shape::schema) visit(value, place);
  if (shape == Shape::schemas)
    for (std::size_t index = 0; index < value.size(); ++index) visit(value[index], {&place, {}, index});
  if (shape == Shape::schemas_by_key || shape == Shape::schemas_or_names_by_key)
    for (const auto& [key, member] : value.members())
      if (shape == Shape::schemas_by_key || !member.is_array()) visit(member, {&place, key});
}

}  // namespace parley::internal::schema
