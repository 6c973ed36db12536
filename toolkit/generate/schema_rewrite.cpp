#include "toolkit/generate/schema_rewrite.hpp"

#include <algorithm>
#include <string>

#include "toolkit/contract/keywords.hpp"

namespace parley::internal::generate {
namespace {

using contract::Form;
using contract::keyword_named;
using contract::Treatment;

/// Applies `change` to each schema object, the innermost first.
Json rewritten(const Json& schema, void (*change)(Json& schema)) {
  if (schema.is_array()) {
    Json list = Json::array();
    for (const Json& item : schema) list.push_back(rewritten(item, change));
    return list;
  }
  if (!schema.is_object()) return schema;
  Json result = schema;
  for (const auto& [key, value] : schema.members()) {
    const Form form = keyword_named(key).form;
    if (form == Form::schema || form == Form::schemas || form == Form::schema_or_list) {
      result.set(key, rewritten(value, change));
    } else if (form == Form::schema_map && value.is_object()) {
      Json map;
      for (const auto& [name, member] : value.members()) map.set(name, rewritten(member, change));
      result.set(key, map);
    }
  }
  change(result);
  return result;
}

void drop_wording(Json& object) {
  for (const std::string_view key : {"description", "title"})
    if (object[key].is_string()) object.erase(key);
}

/// Keywords that only narrow a type, and that the reader would give up on: `required: true` from draft 3, for example.
void drop_obstacles(Json& schema) {
  const Json original = schema;
  for (const auto& [key, value] : original.members()) {
    const contract::Keyword keyword = keyword_named(key);
    const bool narrows = keyword.treatment == Treatment::measures || keyword.treatment == Treatment::opaque ||
                         key == "required" || key == "uniqueItems" || key == "format" || key == "pattern";
    if ((narrows && !keyword.well_formed(value)) || key.starts_with("unevaluated")) schema.erase(key);
  }
  // It would hide what stands beside a `$ref`, and refuse `prefixItems`.
  schema.erase("$schema");
}

/// For a type it does not matter whether alternatives overlap.
void turn_one_of_into_any_of(Json& schema) {
  if (schema["$ref"].is_string()) {
    constexpr std::string_view step = "/oneOf/";
    std::string reference(schema["$ref"].as_string());
    for (std::size_t at = 0; (at = reference.find(step, at)) != std::string::npos;)
      reference.replace(at, step.size(), "/anyOf/");
    schema.set("$ref", reference);
  }
  if (!schema["oneOf"].is_array()) return;
  const Json alternatives = schema["oneOf"];
  schema.erase("oneOf");
  if (!schema.contains("anyOf")) {
    schema.set("anyOf", alternatives);
    return;
  }
  Json all = schema["allOf"].is_array() ? schema["allOf"] : Json::array();
  schema.set("allOf", all.push_back({{"anyOf", alternatives}}));
}

/// OpenAPI 3.0 says `nullable: true`.
void spell_out_nullable(Json& schema) {
  if (schema["nullable"] != true) return;
  const Json null_type = {{"type", "null"}};
  Json types = schema["type"].is_array() ? schema["type"] : Json::array({schema["type"]});
  if (schema.contains("type")) schema.set("type", types.push_back("null"));
  if (Json values = schema["enum"]; values.is_array()) schema.set("enum", values.push_back(nullptr));
  Json combined;
  for (const std::string_view key : {"$ref", "allOf", "anyOf"}) {
    if (schema.contains(key)) combined.set(key, schema[key]);
    schema.erase(key);
  }
  if (!combined.empty()) schema.set("anyOf", Json::array({combined, null_type}));
}

void reduce(Json& schema) {
  drop_obstacles(schema);
  turn_one_of_into_any_of(schema);
  spell_out_nullable(schema);
}

}  // namespace

Json without_wording(const Json& definition) {
  Json bare = definition;
  drop_wording(bare);
  bare.erase("icons").erase("_meta");
  for (const std::string_view key : {"inputSchema", "outputSchema", "annotations", "arguments"})
    if (bare.contains(key)) bare.set(key, rewritten(bare[key], drop_wording));
  return bare;
}

Json reduced_for_typing(const Json& schema) { return rewritten(schema, reduce); }

}  // namespace parley::internal::generate
