// The one walk over a schema.
#include "toolkit/model_apis/conversion.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "client/base/ascii.hpp"
#include "client/base/deep_work.hpp"
#include "client/base/text.hpp"
#include "client/schema/keywords.hpp"
#include "toolkit/model_apis/aliases.hpp"
#include "toolkit/model_apis/drafts.hpp"
#include "toolkit/model_apis/narrowing.hpp"
#include "toolkit/model_apis/root.hpp"
#include "toolkit/model_apis/strict.hpp"

namespace parley::internal::model_apis {
namespace {

using schema::Place;

/// As many as `Schema::problems` lists.
constexpr std::size_t max_refusals = 50;
/// Merging copies what references name, and can multiply. This many times the original's weight is room for real
/// schemas; past it, references are kept and the constraints beside them are lost.
constexpr std::size_t growth_allowed = 16;
constexpr std::size_t base_merging_allowance = 10'000;

bool takes_key(KeyRule rule, std::string_view key) {
  if (rule == KeyRule::any) return true;
  const std::string_view marks = rule == KeyRule::plain ? "_.-" : "_";
  if (key.empty() || key.size() > 64) return false;
  if (rule == KeyRule::identifier && key.front() >= '0' && key.front() <= '9') return false;
  return std::ranges::all_of(key, [&](char character) { return is_alphanumeric_or(character, marks); });
}

class SchemaConverter {
 public:
  SchemaConverter(const Json& root, const SchemaRules& rules, const StackLimit& stack)
      : root_(root), rules_(rules), stack_(stack), references_(root), aliases_(root) {}

  Conversion run() {
    if (root_["type"] != "object") refuse({}, "must have \"type\": \"object\" at its root");
    for (const std::string_view keyword : split(refused_at_root, " "))
      if (root_.contains(keyword) && keyword != "$ref") refuse({&top_, keyword}, "is not allowed at the root");
    for (const auto& property : root_["properties"].members())
      if (const Place properties{&top_, "properties"}; !takes_key(rules_.keys, property.key))
        refuse({&properties, property.key}, "has a name that is too long, or has a character that is not allowed");
    in_current_draft(root_, fault_at(top_));
    Json schema = convert(folded_root(root_, references_), top_);
    if (!definitions_.empty()) schema.set("$defs", definitions_);
    return {std::move(schema), std::move(refusals_)};
  }

 private:
  void refuse(const Place& place, std::string why) {
    if (refusals_.size() == max_refusals) return;
    Violation refusal{concat(base_pointer_, place.pointer()), std::move(why)};
    const auto same = [&](const Violation& known) { return known.pointer == refusal.pointer; };
    if (std::ranges::none_of(refusals_, same)) refusals_.push_back(std::move(refusal));
  }

  KeywordFault fault_at(const Place& place) {
    return [this, &place](std::string_view keyword, std::string why) { refuse({&place, keyword}, std::move(why)); };
  }

  /// Gives an object, or false.
  Json convert(const Json& original, const Place& place) {
    stack_.check();
    if (original == false) return false;
    if (!original.is_object() && original != true) {
      refuse(place, concat("must be ", schema::a_schema));
      return original.is_string() ? convert({{"type", original}}, place) : Json();
    }
    Json schema = read(original, place);
    const bool nullable = schema.contains("nullable");
    schema.erase("nullable");
    const std::size_t outer_merges = being_merged_.size();
    if (rules_.is_subset()) schema = with_parts_merged(schema, place);
    if (schema != false) schema = convert_keywords(schema, place);
    being_merged_.resize(outer_merges);
    return nullable ? or_null(schema) : schema;
  }

  /// One schema object in 2020-12, with a reference only if it leads somewhere.
  Json read(const Json& original, const Place& place) {
    Json schema = in_current_draft(original, fault_at(place));
    if (!schema.contains("$ref")) return schema;
    // In draft-07 a reference hides the keywords beside it.
    if (schema::dialect_named(root_["$schema"].string_or({})) == Dialect::draft_07)
      for (const auto& member : constraints_of(schema).members())
        if (member.key != "$ref" && member.key != "nullable") schema.erase(member.key);
    if (references_.target_of(schema) == nullptr) {
      refuse({&place, "$ref"}, concat("refers to ", in_quotes(schema["$ref"].as_string()), ", which is not there"));
      schema.erase("$ref");
    }
    return schema;
  }

  /// The schema with no `allOf`, and with only words beside a `$ref` or an `anyOf`.
  Json with_parts_merged(Json schema, const Place& place) {
    while (schema.contains("allOf") || (schema.contains("$ref") && constraints_of(schema).size() > 1)) {
      Json parts = schema.contains("allOf") ? schema["allOf"] : Json::array();
      const Json* target = references_.target_of(schema);
      if (target != nullptr && std::ranges::count(being_merged_, target) == 0 && may_copy(*target)) {
        being_merged_.push_back(target);
        parts.push_back(*target);
      } else if (target != nullptr && parts.empty() && !schema.contains("properties")) {
        return words_of(schema).set("$ref", schema["$ref"]);
      }
      schema.erase("allOf").erase("$ref");
      for (const Json& part : parts) schema = merged_part(schema, part, place);
    }
    if (schema.contains("oneOf") && !schema.contains("anyOf")) schema.set("anyOf", schema["oneOf"]);
    if (!schema.contains("anyOf")) return schema;
    const Json shared = constraints_of(schema).erase("anyOf").erase("oneOf");
    Json choices = Json::array();
    for (const Json& choice : schema["anyOf"])
      choices.push_back(shared.empty() || !may_copy(shared) ? choice : Json{{"allOf", Json::array({shared, choice})}});
    return words_of(schema).set("anyOf", choices);
  }

  Json merged_part(const Json& schema, const Json& original, const Place& place) {
    Json part = original.is_object() ? read(original, place) : original;
    // `merged` would keep only the first of two references.
    if (part.contains("$ref") && schema.contains("$ref")) {
      Json later = part.contains("allOf") ? part["allOf"] : Json::array();
      later.push_back({{"$ref", part["$ref"]}});
      part.erase("$ref").set("allOf", later);
    }
    return values::merged(schema, part);
  }

  bool may_copy(const Json& schema) {
    if (merging_allowance_ > 0) merging_allowance_ -= std::min(merging_allowance_, schema::weigh(schema));
    return merging_allowance_ > 0;
  }

  Json convert_keywords(const Json& original, const Place& place) {
    Json schema = original;
    const bool lacks_items = (values::declared_types(schema) & schema::type_bit(JsonType::array)) != 0 &&
                             schema.contains("type") && !schema.contains("items");
    if (lacks_items && rules_.needs_items) refuse(place, "is an array with no \"items\"");
    if (schema.contains("pattern") && !takes_pattern(rules_, schema["pattern"].as_string()))
      refuse({&place, "pattern"}, "is not a regular expression that the API can read");
    schema = narrowed(schema, rules_);
    if (schema == false) return schema;
    const bool nullable = schema.contains("nullable");
    schema.erase("nullable");

    for (const auto& [name, value] : Json(schema).members()) {
      const Place inside{&place, name};
      const schema::Shape shape = schema::find_keyword(name, Dialect::draft_2020_12)->shape;
      if (shape == schema::Shape::schema && !value.is_bool()) schema.set(name, convert(value, inside));
      if (shape == schema::Shape::schemas) schema.set(name, convert_list(value, inside));
      if (shape == schema::Shape::schemas_by_key) schema.set(name, convert_map(value, original, inside));
    }
    if (schema["anyOf"] == Json::array()) return false;
    rename_keys(schema);
    if (schema.contains("$ref")) schema = with_reference_moved(schema);
    if (rules_.strict) close_object(schema);
    return nullable ? or_null(schema) : schema;
  }

  Json convert_list(const Json& schemas, const Place& place) {
    Json list = Json::array();
    for (std::size_t index = 0; index < schemas.size(); ++index) {
      const Json schema = convert(schemas[index], {&place, {}, index});
      if (schema != false || place.key != "anyOf") list.push_back(schema);
    }
    return list;
  }

  Json convert_map(const Json& schemas, const Json& parent, const Place& place) {
    std::unordered_set<std::string_view> required;
    for (const Json& name : parent["required"]) required.insert(name.as_string());
    const bool outer = in_optional_property_;
    Json map;
    for (const auto& [key, original] : schemas.members()) {
      in_optional_property_ = !required.contains(key);
      const Json schema = convert(original, {&place, key});
      if (schema != false || !rules_.is_subset()) map.set(key, schema);
    }
    in_optional_property_ = outer;
    return map;
  }

  [[nodiscard]] std::string_view sent_key(std::string_view key) const {
    return takes_key(rules_.keys, key) ? key : aliases_.alias_of(key);
  }

  [[nodiscard]] Json sent_keys(const Json& names) const {
    Json list = Json::array();
    for (const Json& name : names) list.push_back(sent_key(name.as_string()));
    return list;
  }

  void rename_keys(Json& schema) const {
    if (schema.contains("required")) schema.set("required", sent_keys(schema["required"]));
    for (const std::string_view keyword : {"properties", "dependentSchemas", "dependentRequired"}) {
      if (!schema.contains(keyword)) continue;
      Json map;
      for (auto [key, value] : Json(schema[keyword]).members()) {
        if (keyword == "properties" && sent_key(key) != key && value.is_object()) {
          // Descriptions elsewhere may speak of the property by its own name.
          add_to_description(value, concat("(Stands for ", in_quotes(key), ".)"));
          schema.erase("propertyNames");
        }
        map.set(sent_key(key), value.is_array() ? sent_keys(value) : value);
      }
      schema.set(keyword, map);
    }
  }

  /// Points the schema's reference at a converted copy of its target in the root's `$defs`.
  Json with_reference_moved(Json schema) {
    const Json* target = references_.target_of(schema);
    if (!names_.contains(target)) define(*target, schema["$ref"].as_string());
    const std::string& name = names_.at(target);
    const bool cycle = !definitions_.contains(name);
    if (cycle && !rules_.required_cycles && !in_optional_property_) {
      add_to_description(schema, concat("(Has the form of the ", name, " that it is in.)"));
      if (values::declared_types(*target) == schema::type_bit(JsonType::object)) schema.set("type", "object");
      return schema.erase("$ref");
    }
    schema.set("$ref", "#/$defs/" + name);
    if (!rules_.is_subset() || schema.size() == 1) return schema;
    return words_of(schema).set("anyOf", Json::array({constraints_of(schema)}));
  }

  void define(const Json& target, std::string_view reference) {
    std::string stem(reference.substr(reference.find_last_of("/#") + 1));
    if (!takes_key(KeyRule::plain, stem)) stem = "schema";
    std::string name = stem;
    for (std::size_t number = names_.size(); !taken_names_.insert(name).second; ++number)
      name = concat(stem, "_", std::to_string(number));
    names_.emplace(&target, name);

    std::string outer_pointer = std::exchange(base_pointer_, reference.substr(reference.find('#') + 1));
    std::vector<const Json*> outer_merges = std::exchange(being_merged_, {});
    const bool outer_optional = std::exchange(in_optional_property_, false);
    definitions_.set(name, convert(target, {}));
    base_pointer_ = std::move(outer_pointer);
    being_merged_ = std::move(outer_merges);
    in_optional_property_ = outer_optional;
  }

  const Json& root_;
  const SchemaRules& rules_;
  const StackLimit& stack_;
  const values::References references_;
  const Aliases aliases_;
  const Place top_{};
  std::size_t merging_allowance_ = base_merging_allowance + growth_allowed * schema::weigh(root_);
  Json definitions_;  ///< Those that are finished.
  std::unordered_map<const Json*, std::string> names_;
  std::set<std::string> taken_names_;
  std::vector<Violation> refusals_;

  // Where the walk is.
  std::string base_pointer_;               ///< Of the definition that places start from.
  std::vector<const Json*> being_merged_;  ///< To merge one of these again would never end.
  bool in_optional_property_ = false;
};

}  // namespace

Conversion convert_schema(const Json& input_schema, const SchemaRules& rules) {
  Conversion conversion;
  try {
    run_deep_work([&](const StackLimit& stack) { conversion = SchemaConverter(input_schema, rules, stack).run(); });
  } catch (const OutOfStack&) {
    conversion = {{{"type", "object"}, {"properties", {}}}, {{"", "is nested too deeply"}}};
  }
  return conversion;
}

}  // namespace parley::internal::model_apis
