// Tool definitions for model APIs.
#include <algorithm>
#include <unordered_set>
#include <vector>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "client/schema/uri.hpp"
#include "parley/model_apis.hpp"

namespace parley {
namespace {

/// Gathers the properties of a root that is put together from other schemas. One such root makes an API refuse the
/// whole request. The result may allow more than the original, which still checks the call.
class RootFolder {
 public:
  explicit RootFolder(const Json& root) : root_(root) {
    std::vector<Part> pending{{&root, true}};
    while (!pending.empty() && visited_.size() < max_parts) {
      const Part part = pending.back();
      pending.pop_back();
      if (!visited_.insert(part.schema).second) continue;
      fold(part);
      const std::vector<Part> inner = parts_of(part);
      pending.insert(pending.end(), inner.rbegin(), inner.rend());
    }
  }

  [[nodiscard]] Json folded() const {
    Json schema = root_.is_object() ? root_ : Json();
    for (const char* keyword : {"$schema", "$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const", "required"})
      schema.erase(keyword);
    Json properties;
    for (const auto& [name, forms] : forms_.members())
      properties.set(name, forms.size() == 1 ? forms[0] : Json{{"anyOf", forms}});
    schema.set("type", "object").set("properties", properties);
    Json required = Json::array();
    for (const auto& name : required_.members()) required.push_back(name.key);
    return required.empty() ? schema : schema.set("required", required);
  }

 private:
  /// Far more than a real root has. It bounds the comparing of each property's forms with one another.
  static constexpr std::size_t max_parts = 256;

  struct Part {
    const Json* schema;
    bool certain;  ///< False inside an alternative, whose requirements need not hold.
  };

  void fold(const Part& part) {
    for (const auto& [name, schema] : (*part.schema)["properties"].members()) add_property(name, schema, part.certain);
    for (const Json& name : (*part.schema)["required"])
      if (part.certain && name.is_string()) required_.set(name.as_string(), true);
  }

  [[nodiscard]] std::vector<Part> parts_of(const Part& part) const {
    const Json& schema = *part.schema;
    std::vector<Part> parts;
    if (const std::string_view reference = schema["$ref"].string_or({}); reference.starts_with("#/"))
      if (const Json* target = internal::schema::at_pointer(root_, internal::percent_decoded(reference.substr(1))))
        parts.push_back({target, part.certain});
    for (const Json& each : schema["allOf"]) parts.push_back({&each, part.certain});
    for (const char* keyword : {"anyOf", "oneOf"})
      for (const Json& each : schema[keyword]) parts.push_back({&each, false});
    return parts;
  }

  void add_property(std::string_view name, const Json& schema, bool certain) {
    if (!settled_.contains(name) && std::ranges::count(forms_[name], schema) == 0) {
      Json forms = certain || !forms_.contains(name) ? Json::array() : forms_[name];
      forms_.set(name, forms.push_back(schema));
    }
    if (certain) settled_.insert(name);
  }

  const Json& root_;
  Json forms_;  ///< For each property, the schemas that it may have.
  Json required_;
  std::unordered_set<std::string_view> settled_;
  std::unordered_set<const Json*> visited_;
};

Json model_definition(const Tool& tool, std::string_view schema_key) {
  if (!is_model_tool_name(tool.name))
    throw UsageError(internal::concat("model APIs refuse the tool name ", internal::in_quotes(tool.name),
                                      ": it must be 1 to 64 characters of A-Za-z0-9_-. A Hub gives tools such names."));
  Json definition = {{"name", tool.name}};
  const std::string description = tool.description.value_or(tool.title.value_or(""));
  if (!description.empty()) definition.set("description", description);
  return definition.set(schema_key, RootFolder(tool.input_schema).folded());
}

}  // namespace

bool is_model_tool_name(std::string_view name) noexcept {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz_-ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(allowed) == std::string_view::npos;
}

Json openai::tool(const Tool& definition) {
  return {{"type", "function"}, {"function", model_definition(definition, "parameters")}};
}

Json openai_responses::tool(const Tool& definition) {
  // Strict mode would make every optional argument required.
  return model_definition(definition, "parameters").set("type", "function").set("strict", false);
}

Json anthropic::tool(const Tool& definition) { return model_definition(definition, "input_schema"); }

}  // namespace parley
