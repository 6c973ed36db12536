#include "toolkit/model_apis/strict.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "toolkit/model_apis/narrowing.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::model_apis {
namespace {

bool is_object_schema(const Json& schema) {
  return schema.contains("type") && (values::declared_types(schema) & schema::type_bit(JsonType::object)) != 0;
}

/// Adds up what the limits count.
class StrictTally {
 public:
  bool admits(const Json& schema, std::size_t nesting) {
    if (!schema.contains("type") && !schema.contains("anyOf") && !schema.contains("$ref")) return false;
    if (is_object_schema(schema) && schema["additionalProperties"] != false) return false;
    properties_ += schema["properties"].size();
    for (const char* keyword : {"properties", "$defs"})
      for (const auto& member : schema[keyword].members()) characters_ += member.key.size();
    return admits_enum(schema["enum"]) && nesting <= StrictLimits::nesting && properties_ <= StrictLimits::properties &&
           characters_ <= StrictLimits::characters;
  }

 private:
  bool admits_enum(const Json& values) {
    std::size_t characters = 0;
    for (const Json& value : values) {
      // The API's grammar has no escapes in its literals.
      if (value.string_or({}).find_first_of("\"\n") != std::string_view::npos) return false;
      characters += value.string_or({}).size();
    }
    characters_ += characters;
    enum_values_ += values.size();
    return enum_values_ <= StrictLimits::enum_values &&
           (values.size() <= StrictLimits::long_enum || characters <= StrictLimits::long_enum_characters);
  }

  std::size_t properties_ = 0;
  std::size_t characters_ = 0;
  std::size_t enum_values_ = 0;
};

}  // namespace

void close_object(Json& schema) {
  if (!is_object_schema(schema)) return;
  const bool said = schema.contains("additionalProperties");
  if (said ? schema["additionalProperties"] != false : schema["properties"].empty()) return;
  std::unordered_set<std::string_view> required;
  for (const Json& name : schema["required"]) {
    if (!schema["properties"].contains(name.as_string())) {
      schema.erase("additionalProperties");
      return;
    }
    required.insert(name.as_string());
  }
  Json properties;
  Json names = Json::array();
  for (const auto& [name, property] : schema["properties"].members()) {
    properties.set(name, required.contains(name) ? property : or_null(property));
    names.push_back(name);
  }
  schema.set("properties", properties).set("required", names).set("additionalProperties", false);
}

bool is_strict(const Json& root) {
  StrictTally tally;
  std::vector<std::pair<const Json*, std::size_t>> pending{{&root, 0}};
  for (const auto& definition : root["$defs"].members()) pending.emplace_back(&definition.value, 1);
  while (!pending.empty()) {
    const auto [schema, outer] = pending.back();
    pending.pop_back();
    const std::size_t nesting = outer + (schema->contains("properties") || schema->contains("items") ? 1 : 0);
    if (!tally.admits(*schema, nesting)) return false;
    for (const auto& property : (*schema)["properties"].members()) pending.emplace_back(&property.value, nesting);
    for (const Json& choice : (*schema)["anyOf"]) pending.emplace_back(&choice, nesting);
    if (const Json* items = schema->find("items")) pending.emplace_back(items, nesting);
  }
  return true;
}

}  // namespace parley::internal::model_apis
