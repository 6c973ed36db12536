// Walks a schema's documents, and links its references.
#include <algorithm>
#include <array>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "client/schema/compiler.hpp"
#include "client/schema/uri.hpp"

namespace parley::internal::schema {
namespace {

/// Some tens of megabytes of nodes, and a hundred times the largest real tool's schema.
constexpr std::size_t max_subschemas = 100'000;
/// As deep as a message can be by default.
constexpr std::size_t max_schema_depth = ParseOptions().max_depth;
/// Each nested `$id` repeats its base, so without a bound they could take quadratic memory.
constexpr std::size_t max_uri_bytes = 2048;
/// More than anyone reads, and each costs a pointer.
constexpr std::size_t max_problems = 50;

struct TooManySubschemas {};

constexpr unsigned vocabulary_bit(Vocabulary vocabulary) { return 1U << static_cast<unsigned>(vocabulary); }

/// The vocabularies that a custom metaschema turns on. None if it requires one that is not implemented.
unsigned listed_vocabularies(const Json& listed) {
  constexpr std::string_view prefix = "https://json-schema.org/draft/2020-12/vocab/";
  using enum Vocabulary;
  constexpr auto known = std::to_array<std::pair<std::string_view, Vocabulary>>({{"core", core},
                                                                                 {"applicator", applicator},
                                                                                 {"unevaluated", unevaluated},
                                                                                 {"validation", validation},
                                                                                 {"meta-data", notes},
                                                                                 {"format-annotation", notes},
                                                                                 {"content", notes}});
  unsigned bits = 0;
  for (const auto& [uri, required] : listed.members()) {
    const std::string_view name = uri.starts_with(prefix) ? uri.substr(prefix.size()) : "";
    const auto found = std::ranges::find_if(known, [&](const auto& entry) { return entry.first == name; });
    if (found != known.end()) bits |= vocabulary_bit(found->second) | vocabulary_bit(notes);
    if (found == known.end() && required == Json(true)) return 0;
  }
  return bits;
}

TypeSet settled_types(const Node& node) {
  if (node.fault != nullptr || node.metaschema || node.applicators || !node.choices.empty()) return 0;
  return node.types & ~(node.number ? number_types : 0) & ~(node.string ? type_bit(JsonType::string) : 0) &
         ~(node.array ? type_bit(JsonType::array) : 0) & ~(node.object ? type_bit(JsonType::object) : 0);
}

}  // namespace

void compile(Program& program, const StackLimit& stack) { Compiler(program, program.options.dialect, stack).run(); }

void refuse(Program& program, std::string problem) {
  program.nodes.clear();
  program.problems = {{"", std::move(problem)}};
  program.nodes.emplace_back().fault = &program.problems.front();
}

void Compiler::run() {
  try {
    add_document(program_.schema, "");
    // Linking one reference can bring in a document with more.
    for (; !references_.empty(); references_.pop_front()) link(references_.front());
  } catch (const TooManySubschemas&) {
    refuse(program_, concat("has more than ", std::to_string(max_subschemas), " subschemas"));
  }
  for (Node& node : program_.nodes) node.settled = settled_types(node);
}

void Compiler::report(Node* node, const Place& place, std::string message) {
  static const Violation unlisted{"", "has more problems than are listed"};
  const bool listed = program_.problems.size() < max_problems;
  if (listed) program_.problems.push_back({place.pointer(), std::move(message)});
  if (node != nullptr && node->fault == nullptr) node->fault = listed ? &program_.problems.back() : &unlisted;
}

Node& Compiler::add_document(const Json& document, std::string_view uri) {
  Resource& resource = program_.resources.emplace_back(Resource{std::string(uri), &document});
  resources_.emplace(uri, &resource);
  return add_schema(document, {&resource, default_dialect_}, {});
}

Node& Compiler::add_schema(const Json& schema, const Scope& scope, const Place& place) {
  if (const auto known = sites_.find(&schema); known != sites_.end()) return known->second.node;
  if (program_.nodes.size() >= max_subschemas) throw TooManySubschemas();
  stack_.check();
  Node& node = program_.nodes.emplace_back();
  Site& site = sites_.emplace(&schema, Site{schema, node, scope, place}).first->second;
  if (schema.is_bool()) {
    node.types = schema.as_bool() ? all_types : 0;
  } else if (!schema.is_object()) {
    report(&node, place, mismatch_at({}, a_schema, schema).message);
  } else if (++site.scope.depth > max_schema_depth) {
    report(&node, place, concat("is more than ", std::to_string(max_schema_depth), " schemas deep"));
  } else if (read_dialect(site)) {
    // In draft-07 a reference hides the keywords beside it.
    const bool only_reference = site.scope.dialect == Dialect::draft_07 && schema["$ref"].is_string();
    if (!only_reference) read_identifier(site);
    for (const auto& [name, value] : schema.members()) {
      const Keyword* keyword = find_keyword(name, site.scope.dialect);
      if (keyword == nullptr || (site.scope.vocabularies & vocabulary_bit(keyword->vocabulary)) == 0) continue;
      if (!only_reference || name == "$ref" || name == "definitions") read_keyword(site, *keyword, value);
    }
  }
  node.nullable = program_.options.nullable && schema["nullable"] == true;
  node.has_default = program_.options.required_defaults && schema.contains("default");
  node.resource = site.scope.resource;
  return node;
}

bool Compiler::read_dialect(Site& site) {
  if (!site.schema["$schema"].is_string()) return true;
  const std::string_view uri = site.schema["$schema"].as_string();
  const std::optional<Dialect> standard = dialect_named(uri);
  site.scope.dialect = standard.value_or(Dialect::draft_2020_12);
  site.scope.vocabularies = standard ? ~0U : listed_vocabularies(program_.options.documents[uri]["$vocabulary"]);
  if (site.scope.vocabularies != 0) return true;
  report(&site.node, {&site.place, "$schema"},
         concat("names the dialect ", in_quotes(uri), ", but only 2020-12 and draft-07 are supported"));
  return false;
}

void Compiler::read_identifier(Site& site) {
  const auto [uri, anchor] = split_fragment(site.schema["$id"].string_or({}));
  if (!uri.empty()) name_resource(site, resolve_uri(site.scope.resource->uri, uri));
  if (!anchor.empty()) site.scope.resource->anchors.emplace(anchor, &site.node);
}

void Compiler::name_resource(Site& site, std::string uri) {
  if (uri.size() > max_uri_bytes) {
    report(&site.node, {&site.place, "$id"}, "is too long");
    return;
  }
  if (site.scope.resource->root != &site.schema)
    site.scope.resource = &program_.resources.emplace_back(Resource{{}, &site.schema});
  resources_.emplace(uri, site.scope.resource);
  site.scope.resource->uri = std::move(uri);
}

void Compiler::read_keyword(Site& site, const Keyword& keyword, const Json& value) {
  const Place& place = places_.emplace_back(Place{&site.place, keyword.name});
  if (const std::string_view expected = unmet_shape(keyword.shape, value); !expected.empty()) {
    // Go writes null, and PHP an empty array, for what is absent. The rest of the schema still means what it says.
    const bool harmless = keyword.vocabulary == Vocabulary::notes || value.is_null() ||
                          (keyword.shape == Shape::schemas_by_key && value == Json::array());
    report(harmless ? nullptr : &site.node, place, mismatch_at({}, expected, value).message);
    return;
  }
  for_each_subschema(keyword.shape, value, place,
                     [&](const Json& subschema, const Place& where) { add_schema(subschema, site.scope, where); });
  if (keyword.vocabulary == Vocabulary::core) {
    read_core_rule(site, keyword.name, value);
  } else if (keyword.vocabulary == Vocabulary::validation) {
    read_validation_rule(site, keyword.name, value, place);
  } else if (keyword.vocabulary != Vocabulary::notes) {
    read_applicator_rule(site, keyword.name, value, place);
  }
}

const Resource* Compiler::find_resource(const std::string& uri) {
  const Json* document = program_.options.documents.find(uri);
  if (document != nullptr && !resources_.contains(uri)) add_document(*document, uri);
  const auto found = resources_.find(uri);
  return found == resources_.end() ? nullptr : found->second;
}

const Node* Compiler::follow_pointer(const Resource& resource, std::string_view pointer) {
  const Site* nearest = &sites_.at(resource.root);
  const Json* target = at_pointer(*resource.root, pointer, [&](const Json& passed) {
    if (const auto site = sites_.find(&passed); site != sites_.end()) nearest = &site->second;
  });
  if (target == nullptr) return nullptr;
  // A pointer may lead where no keyword does, as to OpenAPI's "components".
  return &add_schema(*target, nearest->scope, nearest->place);
}

void Compiler::link(const Reference& reference) {
  Site& site = *reference.site;
  const auto [relative, encoded] = split_fragment(reference.target);
  const std::string uri = relative.empty() ? "" : resolve_uri(site.scope.resource->uri, relative);
  const std::string fragment = percent_decoded(encoded);
  const Resource* resource = relative.empty() ? site.scope.resource : find_resource(uri);
  const Node* target = nullptr;
  if (resource == nullptr) {
    if (fragment.empty() && dialect_named(uri)) {
      Node& metaschema = program_.nodes.emplace_back();
      metaschema.metaschema = dialect_named(uri);
      target = &metaschema;
    }
  } else if (fragment.empty() || fragment.starts_with('/')) {
    target = follow_pointer(*resource, fragment);
  } else if (const auto anchor = resource->anchors.find(fragment); anchor != resource->anchors.end()) {
    target = anchor->second;
    if (reference.keyword == "$dynamicRef" && resource->dynamic_anchors.contains(fragment))
      site.node.applicators->dynamic_anchor = anchor->first;
  }
  Applicators& rules = *site.node.applicators;
  if (reference.keyword == "$ref") {
    rules.reference = target;
  } else {
    rules.dynamic_reference = target;
  }
  if (target != nullptr) return;
  report(&site.node, {&site.place, reference.keyword},
         concat("refers to ", in_quotes(reference.target),
                resource == nullptr ? ", a document that was not supplied (none is ever fetched)"
                                    : ", which does not exist"));
}

}  // namespace parley::internal::schema
