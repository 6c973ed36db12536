// The way back: from what a model sent to what the tool takes.
#include <algorithm>
#include <unordered_set>
#include <vector>

#include "client/base/ascii.hpp"
#include "client/base/deep_work.hpp"
#include "client/base/text.hpp"
#include "parley/model_apis.hpp"
#include "toolkit/model_apis/aliases.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley {
namespace internal::model_apis {
namespace {

class ArgumentRestorer {
 public:
  using Schemas = std::vector<const Json*>;

  ArgumentRestorer(const Json& root, const StackLimit& stack) : references_(root), aliases_(root), stack_(stack) {}

  Json restored(const Json& value, const Schemas& declared) {
    if (value.empty() || declared.empty()) return value;
    stack_.check();
    const Schemas schemas = bearing_on(value, declared);
    if (value.is_array()) return restored_array(value, schemas);
    return restored_object(value, schemas, bearing_on({}, declared));
  }

 private:
  /// The schemas, and those that they bring in for this value.
  Schemas bearing_on(const Json& value, Schemas schemas) {
    std::unordered_set<const Json*> seen(schemas.begin(), schemas.end());
    const auto add = [&](const Json* part) {
      if (part != nullptr && seen.insert(part).second) schemas.push_back(part);
    };
    for (std::size_t at = 0; at < schemas.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows.
      const Json& schema = *schemas[at];
      for (const Json* part : {references_.target_of(schema), schema.find("then"), schema.find("else")}) add(part);
      for (const Json& part : schema["allOf"]) add(&part);
      for (const auto& dependent : schema["dependentSchemas"].members()) add(&dependent.value);
      for (const Json* choices : {&schema["anyOf"], &schema["oneOf"]}) {
        const auto selected = [&](const Json& choice) { return has_tags_of(value, choice); };
        const bool any_selected = std::any_of(choices->begin(), choices->end(), selected);
        for (const Json& choice : *choices)
          if (!any_selected || selected(choice)) add(&choice);
      }
    }
    return schemas;
  }

  /// False if a member's constant, such as `"kind": "circle"`, rules this alternative out.
  [[nodiscard]] bool has_tags_of(const Json& value, const Json& choice) const {
    const Json* target = references_.target_of(choice);
    return std::ranges::all_of((target != nullptr ? *target : choice)["properties"].members(),
                               [&](const auto& property) {
                                 const Json& member = value[property.key];
                                 return member.is_null() || !member.empty() || is_listed(member, property.value);
                               });
  }

  static bool is_listed(const Json& value, const Json& schema) {
    if (schema.contains("const")) return schema["const"] == value;
    return !schema["enum"].is_array() || std::count(schema["enum"].begin(), schema["enum"].end(), value) != 0;
  }

  bool takes_null(const Json& schema) {
    stack_.check();
    // The first answer stands while the schema is being read, which ends a cycle of references.
    if (const auto [known, added] = takes_null_.try_emplace(&schema, false); !added) return known->second;
    const auto part_takes_null = [this](const Json& part) { return takes_null(part); };
    const auto some = [&](const Json& choices) {
      return choices.empty() || std::any_of(choices.begin(), choices.end(), part_takes_null);
    };
    const Json* target = references_.target_of(schema);
    const bool takes = schema["nullable"] == true ||
                       (schema::has_type(nullptr, values::declared_types(schema)) && is_listed(nullptr, schema) &&
                        (target == nullptr || takes_null(*target)) && some(schema["anyOf"]) && some(schema["oneOf"]) &&
                        std::all_of(schema["allOf"].begin(), schema["allOf"].end(), part_takes_null));
    takes_null_[&schema] = takes;
    return takes;
  }

  Json restored_array(const Json& array, const Schemas& schemas) {
    Json result = Json::array();
    for (const Json& item : array) {
      Schemas declared;
      for (const Json* schema : schemas)
        if (const Json& own = values::item_schema(*schema, result.size()); own.is_object()) declared.push_back(&own);
      result.push_back(restored(item, declared));
    }
    return result;
  }

  static Schemas property_schemas(const Schemas& schemas, std::string_view key) {
    Schemas declared;
    for (const Json* schema : schemas)
      if (const Json* property = (*schema)["properties"].find(key)) declared.push_back(property);
    return declared;
  }

  static bool is_named(const Schemas& schemas, std::string_view key) {
    return std::ranges::any_of(schemas, [&](const Json* schema) {
      const Json& required = (*schema)["required"];
      return (*schema)["properties"].contains(key) ||
             std::any_of(required.begin(), required.end(), [&](const Json& name) { return name.string_or({}) == key; });
    });
  }

  /// A folded root offers the model the properties of every alternative, so `offered` has those that are ruled out too.
  Json restored_object(const Json& object, const Schemas& schemas, const Schemas& offered) {
    Json result;
    for (const auto& [sent, value] : object.members()) {
      const std::string_view original = aliases_.key_of(sent);
      const bool aliased = original != sent && !object.contains(original) && is_named(offered, original);
      const std::string_view key = aliased ? original : sent;
      Schemas declared = property_schemas(schemas, key);
      if (value.is_null() && !property_schemas(offered, key).empty() &&
          std::ranges::none_of(declared, [this](const Json* schema) { return takes_null(*schema); }))
        continue;
      if (declared.empty()) declared = undeclared_member_schemas(schemas);
      result.set(key, restored(value, declared));
    }
    return result;
  }

  static Schemas undeclared_member_schemas(const Schemas& schemas) {
    Schemas declared;
    for (const Json* schema : schemas) {
      if (const Json* rest = schema->find("additionalProperties")) declared.push_back(rest);
      for (const auto& pattern : (*schema)["patternProperties"].members()) declared.push_back(&pattern.value);
    }
    return declared;
  }

  values::References references_;
  Aliases aliases_;
  const StackLimit& stack_;
  std::unordered_map<const Json*, bool> takes_null_;
};

}  // namespace
}  // namespace internal::model_apis

Json restore_arguments(const Tool& definition, const Json& arguments) {
  const auto refusal = [&](std::string why) {
    return ValidationError(internal::concat("the arguments do not fit tool ", internal::in_quotes(definition.name)),
                           {{"", std::move(why)}});
  };
  try {
    Json object = arguments;
    if (arguments.is_string())
      object = internal::trim_space(arguments.as_string()).empty() ? Json() : Json::parse(arguments.as_string());
    if (object.is_null()) return {};
    if (!object.is_object()) throw refusal(internal::concat("must be an object, not ", describe(object.type())));
    const Json& schema = definition.input_schema;
    // Most arguments are plain values under their own names, which spares reading the whole schema.
    const auto is_as_meant = [&](const Json::Member& member) {
      return !member.value.is_null() && member.value.empty() && schema["properties"].contains(member.key);
    };
    if (std::ranges::all_of(object.members(), is_as_meant)) return object;
    internal::run_deep_work([&](const internal::StackLimit& stack) {
      object = internal::model_apis::ArgumentRestorer(schema, stack).restored(object, {&schema});
    });
    return object;
  } catch (const ParseError& error) {
    throw refusal(internal::concat("is not JSON: ", error.what()));
  } catch (const internal::OutOfStack&) {
    throw refusal("is nested too deeply");
  }
}

}  // namespace parley
