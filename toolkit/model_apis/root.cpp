#include "toolkit/model_apis/root.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "client/base/text.hpp"

namespace parley::internal::model_apis {
namespace {

class RootFolder {
 public:
  RootFolder(const Json& root, const values::References& references)
      : references_(references), schema_(root.is_object() ? root : Json()) {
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
    Json schema = schema_;
    for (const std::string_view keyword : split(refused_at_root, " ")) schema.erase(keyword);
    Json properties;
    for (const auto& name : names_.members()) {
      const bool certain = certain_.contains(name.key);
      const Json& forms = certain ? certain_[name.key] : possible_[name.key];
      properties.set(name.key, forms.size() == 1 ? forms[0] : Json{{certain ? "allOf" : "anyOf", forms}});
    }
    schema.erase("nullable").erase("required").set("type", "object").set("properties", properties);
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
    const Json& schema = *part.schema;
    for (const auto& [name, form] : schema["properties"].members()) {
      Json& known = part.certain ? certain_ : possible_;
      Json forms = known.contains(name) ? known[name] : Json::array();
      if (std::ranges::count(forms, form) == 0) known.set(name, forms.push_back(form));
      names_.set(name, true);
    }
    if (!part.certain) return;
    for (const Json& name : schema["required"])
      if (name.is_string()) required_.set(name.as_string(), true);
    for (const char* keyword : {"description", "additionalProperties", "patternProperties"})
      if (schema.contains(keyword) && !schema_.contains(keyword)) schema_.set(keyword, schema[keyword]);
    for (const char* keyword : {"anyOf", "oneOf"}) require_common(schema[keyword]);
  }

  /// What every alternative requires is required.
  void require_common(const Json& choices) {
    Json counts;
    for (const Json& choice : choices) {
      const Json* target = references_.target_of(choice);
      for (const Json& name : (target != nullptr ? *target : choice)["required"]) {
        const std::string_view key = name.string_or({});
        counts.set(key, counts.contains(key) ? counts[key].as_uint() + 1 : 1);
      }
    }
    for (const auto& [name, count] : counts.members())
      if (count == choices.size()) required_.set(name, true);
  }

  [[nodiscard]] std::vector<Part> parts_of(const Part& part) const {
    const Json& schema = *part.schema;
    std::vector<Part> parts;
    if (const Json* target = references_.target_of(schema)) parts.push_back({target, part.certain});
    for (const Json& each : schema["allOf"]) parts.push_back({&each, part.certain});
    for (const char* keyword : {"anyOf", "oneOf"})
      for (const Json& each : schema[keyword]) parts.push_back({&each, false});
    return parts;
  }

  const values::References& references_;
  Json schema_;
  Json names_;
  Json certain_;   ///< For each property, the schemas that it must fit.
  Json possible_;  ///< For each property, the schemas that it has in the alternatives.
  Json required_;
  std::unordered_set<const Json*> visited_;
};

}  // namespace

Json folded_root(const Json& root, const values::References& references) {
  return RootFolder(root, references).folded();
}

}  // namespace parley::internal::model_apis
