#include "toolkit/model_apis/drafts.hpp"

#include <array>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/schema/keywords.hpp"
#include "toolkit/model_apis/api_rules.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::model_apis {
namespace {

/// These say where a schema is, and the conversion gives it a new place.
constexpr std::string_view placing_keywords = "$schema $id $anchor $dynamicAnchor $vocabulary $defs definitions";

/// Also the names that Python's and Google's generators let through.
schema::TypeSet types_meant(const Json& name) {
  constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({{"int", "integer"},
                                                                                             {"float", "number"},
                                                                                             {"double", "number"},
                                                                                             {"bool", "boolean"},
                                                                                             {"str", "string"},
                                                                                             {"list", "array"},
                                                                                             {"dict", "object"}});
  const std::string lower = name.is_null() ? "null" : lower_case(name.string_or({}));
  for (const auto& [other, standard] : other_names)
    if (other == lower) return schema::types_named(standard);
  const schema::TypeSet types = schema::types_named(lower);
  return types != 0 ? types : schema::all_types;
}

void repair_type(Json& schema, const Json& type) {
  schema::TypeSet types = type.is_string() ? types_meant(type) : 0;
  for (const Json& name : type) types |= types_meant(name);
  if (types != 0 && types != schema::all_types) schema.set("type", values::type_keyword(types));
}

/// Draft 3 puts `"required": true` on the property.
void gather_required(Json& result, const Json& schema) {
  Json names;
  for (const Json& name : schema["required"])
    if (name.is_string()) names.set(name.as_string(), true);
  for (const auto& [name, property] : schema["properties"].members())
    if (property["required"] == true) names.set(name, true);
  Json required = Json::array();
  for (const auto& name : names.members()) required.push_back(name.key);
  if (!required.empty()) result.set("required", required);
}

void translate_older_keywords(Json& result, const Json& schema) {
  if (schema["items"].is_array()) {
    result.erase("items");
    if (!schema["items"].empty()) result.set("prefixItems", schema["items"]);
    if (schema.contains("additionalItems")) result.set("items", schema["additionalItems"]);
  }
  for (const auto& [flag, bound] : {std::pair("exclusiveMinimum", "minimum"), std::pair("exclusiveMaximum", "maximum")})
    if (schema[flag] == true && schema[bound].is_number()) result.erase(bound).set(flag, schema[bound]);
  Json names;
  Json schemas;
  for (const auto& [key, needs] : schema["dependencies"].members()) {
    if (schema::unmet_shape(schema::Shape::names, needs).empty()) names.set(key, needs);
    if (needs.is_object()) schemas.set(key, needs);
  }
  if (!names.empty()) result.set("dependentRequired", names);
  if (!schemas.empty()) result.set("dependentSchemas", schemas);
  if (schema.contains("example") && !result.contains("examples"))
    result.set("examples", Json::array({schema["example"]}));
  if (schema["nullable"] == true) result.set("nullable", true);
}

}  // namespace

Json in_current_draft(const Json& schema, const KeywordFault& on_fault) {
  Json result;
  for (const auto& [name, value] : schema.members()) {
    const schema::Keyword* keyword = schema::find_keyword(name, Dialect::draft_2020_12);
    if (keyword == nullptr) continue;
    std::string_view expected = schema::unmet_shape(keyword->shape, value);
    if (keyword->shape == schema::Shape::schema && !value.is_object() && !value.is_bool()) expected = schema::a_schema;
    if (!expected.empty()) {
      on_fault(name, concat("must be ", expected, " in JSON Schema 2020-12"));
      if (name == "type") repair_type(result, value);
    } else if (!is_listed_in(placing_keywords, name)) {
      result.set(name == "$dynamicRef" ? "$ref" : name, value);
    }
  }
  gather_required(result, schema);
  translate_older_keywords(result, schema);
  return result;
}

}  // namespace parley::internal::model_apis
