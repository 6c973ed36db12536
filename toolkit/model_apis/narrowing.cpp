#include "toolkit/model_apis/narrowing.hpp"

#include <algorithm>
#include <vector>

#include "client/base/text.hpp"
#include "client/schema/keywords.hpp"
#include "toolkit/values/scalars.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::model_apis {
namespace {

using schema::type_bit;
using schema::TypeSet;

constexpr std::string_view word_keywords = "title description default examples deprecated readOnly writeOnly $comment";
/// Worth a model's reading when the API cannot enforce them.
constexpr std::string_view described_keywords =
    "default examples enum format pattern minLength maxLength exclusiveMinimum exclusiveMaximum multipleOf uniqueItems "
    "minProperties maxProperties dependentRequired contentEncoding contentMediaType deprecated";

Json members_among_words(const Json& schema, bool wanted) {
  Json result;
  for (const auto& [name, value] : schema.members())
    if (is_listed_in(word_keywords, name) == wanted) result.set(name, value);
  return result;
}

/// Leaves an `enum` of the values that `type` and `const` allow, and their type. False if there is none.
bool simplify_enum(Json& schema) {
  if (schema.contains("const")) schema.set("enum", Json::array({schema["const"]})).erase("const");
  if (!schema.contains("enum")) return true;
  const TypeSet declared = values::declared_types(schema);
  Json kept = Json::array();
  TypeSet types = 0;
  for (const Json& value : schema["enum"]) {
    if (!schema::has_type(value, declared)) continue;
    types |= value.type() == JsonType::real ? schema::number_types : type_bit(value.type());
    if (!value.is_null()) kept.push_back(value);
  }
  if (types == 0) return false;
  if (kept.empty()) {
    schema.erase("enum").set("type", "null");
    return true;
  }
  if ((types & type_bit(JsonType::null)) != 0) schema.set("nullable", true);
  schema.set("enum", kept).set("type", values::type_keyword(types & ~type_bit(JsonType::null)));
  return true;
}

/// Gives a schema the type that its keywords speak of, and drops those that speak of another.
void settle_type(Json& schema) {
  const TypeSet types = values::likely_types(schema);
  if (types != schema::all_types && !schema.contains("type")) schema.set("type", values::type_keyword(types));
  if ((types & type_bit(JsonType::object)) == 0)
    schema.erase("properties").erase("required").erase("additionalProperties").erase("patternProperties");
  if ((types & type_bit(JsonType::array)) == 0)
    schema.erase("items").erase("prefixItems").erase("minItems").erase("maxItems");
}

void settle_items(Json& schema, const SchemaRules& rules) {
  const Json tuple = schema["prefixItems"];
  const bool as_list = !tuple.empty() && !rules.knows("prefixItems");
  // Some APIs take only an object here. Without `prefixItems`, what may follow the tuple cannot be left open.
  if (schema["items"] == false || (as_list && !schema["items"].is_object()))
    schema.erase("items").set("maxItems", std::min(tuple.size(), values::count_or(schema["maxItems"], SIZE_MAX)));
  if (schema["items"] == true) schema.set("items", {});
  if (as_list) {
    Json forms = tuple;
    if (schema.contains("items")) forms.push_back(schema["items"]);
    const bool alike = std::ranges::all_of(forms, [&](const Json& form) { return form == forms[0]; });
    schema.erase("prefixItems").set("items", alike ? forms[0] : Json{{"anyOf", forms}});
    if (!alike) add_to_description(schema, "(The items take the listed forms in order.)");
  }
  const bool is_array = schema.contains("type") && (values::declared_types(schema) & type_bit(JsonType::array)) != 0;
  if (is_array && !schema.contains("items")) schema.set("items", {});
}

/// An API with no `patternProperties` must still let such members in.
void settle_members(Json& schema, const SchemaRules& rules) {
  if (schema["patternProperties"].empty() || rules.knows("patternProperties")) return;
  Json forms = Json::array();
  for (const auto& [pattern, form] : schema["patternProperties"].members()) forms.push_back(form);
  if (schema["additionalProperties"] != false) forms.push_back(Json(schema["additionalProperties"]));
  const bool open = std::ranges::any_of(forms, [](const Json& form) { return !form.is_object(); });
  schema.set("additionalProperties", open ? Json(true) : Json{{"anyOf", forms}});
}

void declare_required(Json& schema) {
  if (schema["required"].empty()) return;
  Json properties = schema.contains("properties") ? schema["properties"] : Json();
  const Json undeclared = schema["additionalProperties"].is_object() ? schema["additionalProperties"] : Json();
  for (const Json& name : schema["required"])
    if (!properties.contains(name.as_string())) properties.set(name.as_string(), undeclared);
  schema.set("properties", properties);
}

/// For whole numbers an exclusive bound is the next inclusive one. For others that is the nearest that can be said.
void settle_bounds(Json& schema, const SchemaRules& rules) {
  const bool whole = (values::declared_types(schema) & type_bit(JsonType::real)) == 0;
  for (const auto& [exclusive, inclusive, step] :
       {std::tuple("exclusiveMinimum", "minimum", 1), std::tuple("exclusiveMaximum", "maximum", -1)}) {
    const Json bound = schema[exclusive];
    if (bound.is_null() || rules.knows(exclusive) || schema.contains(inclusive)) continue;
    if (whole && bound.fits_int() && bound != INT64_MAX && bound != INT64_MIN) {
      schema.erase(exclusive).set(inclusive, bound.as_int() + step);
    } else {
      schema.set(inclusive, bound);
    }
  }
}

bool takes_keyword(const SchemaRules& rules, std::string_view name, const Json& value) {
  if (name == "nullable") return true;
  if (!rules.knows(name)) return false;
  if (name == "format") return rules.formats.empty() || is_listed_in(rules.formats, value.as_string());
  if (name == "pattern") return takes_pattern(rules, value.as_string());
  if (name == "patternProperties")
    return std::ranges::all_of(value.members(), [&](const auto& member) { return takes_pattern(rules, member.key); });
  if (name != "enum" || !rules.is_subset()) return true;
  return std::ranges::all_of(value, [&](const Json& choice) {
    return choice.is_string() || choice.is_number() || (choice.is_bool() && rules.boolean_enums);
  });
}

}  // namespace

Json words_of(const Json& schema) { return members_among_words(schema, true); }
Json constraints_of(const Json& schema) { return members_among_words(schema, false); }

void add_to_description(Json& schema, std::string_view sentence) {
  const std::string_view description = schema["description"].string_or({});
  schema.set("description", concat(description, description.empty() ? "" : " ", sentence));
}

Json or_null(Json schema) {
  Json only_null = {{"type", "null"}};
  if (schema == false) return only_null;
  const Json constraints = constraints_of(schema);
  if (constraints.empty()) return schema;
  if (constraints.size() == 1 && constraints.contains("anyOf")) {
    Json choices = schema["anyOf"];
    return std::ranges::count(choices, only_null) != 0 ? schema : schema.set("anyOf", choices.push_back(only_null));
  }
  const bool only_type_decides = std::ranges::none_of(constraints.members(), [](const auto& member) {
    return is_listed_in("enum const $ref allOf anyOf oneOf not if", member.key);
  });
  if (!only_type_decides) return words_of(schema).set("anyOf", Json::array({constraints, only_null}));
  if (!schema.contains("type")) return schema;
  return schema.set("type", values::type_keyword(values::declared_types(schema) | type_bit(JsonType::null)));
}

bool takes_pattern(const SchemaRules& rules, std::string_view pattern) {
  if (!rules.knows("pattern")) return true;
  const auto is_used = [&](std::string_view syntax) { return pattern.find(syntax) != std::string_view::npos; };
  return std::ranges::none_of(split(rules.refused_in_pattern, " "), is_used) &&
         Schema(Json{{"pattern", pattern}}).problems().empty();
}

Json narrowed(Json schema, const SchemaRules& rules) {
  if (rules.is_subset()) {
    if (!simplify_enum(schema)) return false;
    settle_type(schema);
  }
  settle_items(schema, rules);
  settle_members(schema, rules);
  if (rules.is_subset()) declare_required(schema);
  settle_bounds(schema, rules);
  std::vector<std::string> described;
  for (const auto& [name, value] : Json(schema).members()) {
    if (takes_keyword(rules, name, value)) continue;
    if (is_listed_in(described_keywords, name) && !value.is_null())
      described.push_back(concat(name, ": ", value.dump()));
    if (name == "patternProperties" && rules.knows(name)) schema.erase("additionalProperties");
    schema.erase(name);
  }
  if (!described.empty()) add_to_description(schema, concat("(", join(described), ")"));
  return schema;
}

}  // namespace parley::internal::model_apis
