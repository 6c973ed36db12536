// What each keyword puts in a node.
#include <algorithm>

#include "client/base/text.hpp"
#include "client/schema/compiler.hpp"

namespace parley::internal::schema {
namespace {

/// A short pattern can compile to 64 KiB. This is room for hundreds of those, or for many thousands of real ones.
constexpr std::size_t max_pattern_bytes = std::size_t{16} << 20;

/// PCRE2's compiler recurses on groups, with under a kilobyte for each, and stops by itself at a thousand.
std::size_t stack_to_compile(std::string_view pattern) {
  return std::min<std::size_t>(static_cast<std::size_t>(std::ranges::count(pattern, '(')), 1000) * 1024;
}

template <class Rules>
Rules& made(std::unique_ptr<Rules>& rules) {
  if (!rules) rules = std::make_unique<Rules>();
  return *rules;
}

Property& property_named(ObjectRules& rules, std::string_view name) {
  const auto [position, added] = rules.positions.emplace(name, rules.properties.size());
  return added ? rules.properties.emplace_back(Property{name}) : rules.properties[position->second];
}

std::size_t read_count(const Json& count) {
  constexpr std::size_t largest = std::numeric_limits<std::size_t>::max();
  return count.as_double() < static_cast<double>(largest) ? static_cast<std::size_t>(count.as_uint()) : largest;
}

}  // namespace

std::vector<const Node*> Compiler::nodes_of(const Json& schemas) const {
  std::vector<const Node*> nodes;
  for (const Json& schema : schemas) nodes.push_back(node_of(schema));
  return nodes;
}

const Pattern* Compiler::add_pattern(Node& node, std::string_view source, const Place& place) {
  const Pattern*& pattern = patterns_[source];
  if (pattern == nullptr && pattern_bytes_ < max_pattern_bytes) {
    stack_.check(stack_to_compile(source));
    pattern = &program_.patterns.emplace_back(source);
    pattern_bytes_ += pattern->compiled_bytes();
  }
  if (pattern == nullptr) {
    report(&node, place, "is past the memory limit for one schema's patterns");
  } else if (!pattern->error().empty()) {
    report(&node, place, concat("is not a usable regular expression: ", pattern->error()));
  }
  return pattern;
}

void Compiler::read_core_rule(Site& site, std::string_view name, const Json& value) {
  if (name == "$ref" || name == "$dynamicRef") {
    made(site.node.applicators);
    references_.push_back({&site, name, value.as_string()});
  }
  Resource& resource = *site.scope.resource;
  if (name == "$anchor" || name == "$dynamicAnchor") resource.anchors.emplace(value.as_string(), &site.node);
  if (name == "$dynamicAnchor") resource.dynamic_anchors.emplace(value.as_string(), &site.node);
}

void Compiler::read_applicator_rule(Site& site, std::string_view name, const Json& value, const Place& place) {
  Node& node = site.node;
  if (name == "allOf") made(node.applicators).all_of = nodes_of(value);
  if (name == "anyOf") made(node.applicators).any_of = nodes_of(value);
  if (name == "oneOf") made(node.applicators).one_of = nodes_of(value);
  if (name == "not") made(node.applicators).negated = node_of(value);
  if (name == "if") made(node.applicators).condition = node_of(value);
  if (name == "then") made(node.applicators).then = node_of(value);
  if (name == "else") made(node.applicators).otherwise = node_of(value);
  if (name == "unevaluatedItems") made(node.applicators).unevaluated_items = node_of(value);
  if (name == "unevaluatedProperties") made(node.applicators).unevaluated_properties = node_of(value);

  const bool tuple = name == "items" && value.is_array() && site.scope.dialect == Dialect::draft_07;
  if (name == "prefixItems" || tuple) made(node.array).prefix = nodes_of(value);
  if ((name == "items" && !tuple) || (name == "additionalItems" && site.schema["items"].is_array()))
    made(node.array).rest = node_of(value);
  if (name == "contains") made(node.array).contains = node_of(value);

  if (name == "additionalProperties") made(node.object).additional = node_of(value);
  if (name == "propertyNames") made(node.object).names = node_of(value);
  if (name == "properties")
    for (const auto& [key, schema] : value.members()) property_named(made(node.object), key).schema = node_of(schema);
  if (name == "patternProperties")
    for (const auto& [key, schema] : value.members())
      made(node.object).patterns.emplace_back(add_pattern(node, key, {&place, key}), node_of(schema));
  if (name == "dependentSchemas" || name == "dependencies")
    for (const auto& [key, needs] : value.members())
      made(node.object)
          .dependencies.push_back(name == "dependencies" && needs.is_array()
                                      ? Dependency{key, &needs}
                                      : Dependency{key, nullptr, node_of(needs)});
}

void Compiler::read_validation_rule(Site& site, std::string_view name, const Json& value, const Place& place) {
  Node& node = site.node;
  if (name == "type") {
    node.types = types_named(value.string_or({}));
    for (const Json& type : value) node.types |= types_named(type.as_string());
  }
  if (name == "enum" || name == "const") {
    const Json values = name == "enum" ? value : Json::array({value});
    node.choices.push_back({values, hash_items(values)});
  }

  if (name == "minimum") made(node.number).minimum = &value;
  if (name == "maximum") made(node.number).maximum = &value;
  if (name == "exclusiveMinimum") made(node.number).above = &value;
  if (name == "exclusiveMaximum") made(node.number).below = &value;
  if (name == "multipleOf") made(node.number).multiple_of = &value;

  if (name == "minLength") made(node.string).length.min = read_count(value);
  if (name == "maxLength") made(node.string).length.max = read_count(value);
  if (name == "pattern") made(node.string).pattern = add_pattern(node, value.as_string(), place);

  if (name == "minItems") made(node.array).size.min = read_count(value);
  if (name == "maxItems") made(node.array).size.max = read_count(value);
  if (name == "minContains") made(node.array).matches.min = read_count(value);
  if (name == "maxContains") made(node.array).matches.max = read_count(value);
  if (name == "uniqueItems") made(node.array).unique = value.as_bool();

  if (name == "minProperties") made(node.object).size.min = read_count(value);
  if (name == "maxProperties") made(node.object).size.max = read_count(value);
  if (name == "required") {
    made(node.object).required = value.size();
    for (const Json& key : value) property_named(*node.object, key.as_string()).required = true;
  }
  if (name == "dependentRequired")
    for (const auto& [key, names] : value.members()) made(node.object).dependencies.push_back({key, &names});
}

}  // namespace parley::internal::schema
