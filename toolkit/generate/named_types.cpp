// The part of TypeBuilder that names and declares structs and enums.
#include <algorithm>

#include "client/base/on_exit.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "toolkit/generate/identifiers.hpp"
#include "toolkit/generate/types.hpp"

namespace parley::internal::generate {
namespace {

using contract::Conjunction;
using contract::Facets;

/// The first of these schemas' own notes of a kind. Null if there is none.
const Json* note_in(const Conjunction& schemas, std::string_view keyword) {
  for (const Json* schema : schemas)
    if (const Json* note = schema->find(keyword)) return note;
  return nullptr;
}

std::string description_in(const Conjunction& schemas) {
  const Json* description = note_in(schemas, "description");
  return std::string(description != nullptr ? description->string_or({}) : "");
}

Conjunction schemas_of(const Facets& facets) {
  Conjunction schemas;
  for (const contract::Facet& facet : facets) schemas.push_back(facet.schema);
  return schemas;
}

void add_line(std::string& text, std::string_view line) {
  text.erase(text.find_last_not_of(" \r\n") + 1);
  text.append(text.empty() ? "" : "\n").append(line);
}

/// A type's name starts with a capital, so it only has to avoid the few macros of one capital and digits, such as I and
/// B9600, and those of several that words of one letter would spell.
std::string as_type_name(std::string name) {
  if (name.front() >= '0' && name.front() <= '9') name.insert(0, "N");
  const bool has_lower_case = std::ranges::any_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return has_lower_case ? name : name + "Type";
}

}  // namespace

void TypeBuilder::index_definitions() {
  // Both stand in a method's namespace.
  reserved_for_ = {{"Arguments", "#"}, {"Result", "#"}};
  for (const std::string_view keyword : {"$defs", "definitions"}) {
    for (const auto& [key, definition] : schema_[keyword].members()) {
      const Place place{as_type_name(pascal_case(key)), concat("#/", keyword, "/", key), true};
      reserved_for_.emplace(place.name, place.path);
      definitions_.emplace(&definition, place);
      for (const Json& part : definition["allOf"]) definitions_.emplace(&part, place);
    }
  }
}

TypeBuilder::Place TypeBuilder::place_of(const Facets& facets, const Place& otherwise) const {
  const auto is_defined = [&](const contract::Facet& facet) { return definitions_.contains(facet.schema); };
  if (otherwise.is_root || facets.empty() || !std::ranges::all_of(facets, is_defined)) return otherwise;
  // A definition that extends another either comes first and names it, or comes last.
  const Json& first = *facets.front().schema;
  const bool extends = first.contains("allOf") || first.contains("$ref");
  return definitions_.at(extends ? &first : facets.back().schema);
}

std::string TypeBuilder::unused_name(const Place& place) {
  // Names grow with their depth. Past this, a hash says as much.
  constexpr std::size_t longest = 100;
  std::string name = as_type_name(place.name.substr(0, place.name.find_last_not_of('_', longest) + 1));
  const auto is_free = [&] {
    const auto reserved = reserved_for_.find(name);
    return (reserved == reserved_for_.end() || reserved->second == place.path) && names_.insert(name).second;
  };
  while (!is_free()) name += "_" + short_hash(concat(place.path, name));
  return name;
}

CppType TypeBuilder::enum_type(const std::set<std::string>& values, const Place& place, bool open) {
  std::string& name = enums_[{place.path, values}];
  if (name.empty()) {
    name = unused_name(place);
    std::vector<NameRequest> requests;
    requests.reserve(values.size());
    for (const std::string& value : values) requests.push_back({snake_case(value), value});
    const std::vector<std::string> names = distinct_names(requests, report_.warnings);
    std::vector<std::pair<std::string, std::string>> enumerators;
    for (std::size_t at = 0; at < names.size(); ++at)
      enumerators.emplace_back(escaped(names[at]), requests[at].original);
    declarations_.push_back({name, enum_text(name, enumerators), {}, false, place.in_definitions});
  }
  return {open ? concat("parley::Open<", name, ">") : name, {}, {name}};
}

std::map<std::string_view, std::string> TypeBuilder::constants_of(const Variant& object) {
  std::map<std::string_view, std::string> constants;
  for (const std::string_view key : object.declared()) {
    const contract::Expansion expansion = reader_.expand(object.member(key));
    const contract::Shape& shape = reader_.shape(expansion.alternatives);
    if (!expansion.obstacle.empty() || !shape.variants.empty() || shape.literals.size() != 1) continue;
    if (const Json& only = shape.literals.begin()->second; only.is_string()) constants.emplace(key, only.as_string());
  }
  return constants;
}

bool TypeBuilder::is_closed(const Variant& object) { return reader_.expand(object.member({})).allows_nothing(); }

CppType TypeBuilder::struct_type(const Variant& object, const Place& place, bool in_union) {
  // Only in a union is a constant a tag. Elsewhere it stays a member, which can gain values.
  const auto constants = in_union ? constants_of(object) : std::map<std::string_view, std::string>();
  const bool closed = is_closed(object);
  const auto [entry, is_new] = structs_.try_emplace({object, !constants.empty()});
  StructState& state = entry->second;
  if (is_new) {
    const Place own = place_of(object.facets, place);
    state.name = unused_name(own);
    // An object that is open by pattern has other keys too, and a result may gain some.
    const bool refuses = closed && use_ == Use::arguments && object.all("patternProperties").empty();
    Struct type{state.name, own.is_root ? "" : description_in(schemas_of(object.facets))};
    type.other_keys = refuses ? OtherKeys::refused : OtherKeys::kept;
    std::vector<std::string> uses = add_members(type, object, own, constants);
    state.has_required_members = std::ranges::count(type.members, "", &Member::initializer) != 0;
    state.finished = true;
    declarations_.push_back({type.name, struct_text(type), std::move(uses), state.used_early, own.in_definitions});
  }
  if (state.finished) return {state.name, {}, {state.name}, state.has_required_members};
  state.used_early = state.used_early || state.name != current_struct_;
  return {concat("parley::Box<", state.name, ">"), {}, {state.name}};
}

std::vector<std::string> TypeBuilder::add_members(Struct& type, const Variant& object, const Place& place,
                                                  const std::map<std::string_view, std::string>& constants) {
  std::string outer_struct = std::exchange(current_struct_, type.name);
  std::set<Variant> outer_collections = std::exchange(open_collections_, {});
  const OnExit leave([&] {
    current_struct_ = std::move(outer_struct);
    open_collections_ = std::move(outer_collections);
  });

  const std::set<std::string_view> required = object.required();
  std::set<std::string_view> keys = object.declared();
  keys.insert(required.begin(), required.end());
  std::vector<NameRequest> requests;
  for (const std::string_view key : keys) {
    if (constants.contains(key) && required.contains(key)) {
      type.tags.emplace(key, constants.at(key));
    } else {
      requests.push_back({snake_case(key), std::string(key)});
    }
  }

  // zod writes a schema out once, and refers to it from its other places. Its type is named where it is written out, so
  // that a new member which refers to it renames nothing.
  std::stable_partition(requests.begin(), requests.end(), [&](const NameRequest& request) {
    const auto refers = [](const Json* schema) { return contract::mentions(*schema, {"$ref"}); };
    return std::ranges::none_of(object.member(request.original), refers);
  });

  std::vector<std::string> uses;
  const std::vector<std::string> names = distinct_names(requests, report_.warnings);
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::string& key = requests[at].original;
    const Conjunction schemas = object.member(key);
    Place own = place.inside("_" + pascal_case(names[at]), key);
    if (place.is_root) own.name = pascal_case(names[at]);
    const auto constant = constants.find(key);
    const CppType value =
        constant != constants.end() ? enum_type({constant->second}, own, false) : type_of(schemas, own);
    uses.insert(uses.end(), value.uses.begin(), value.uses.end());

    Member& member = type.members.emplace_back(member_of(value, schemas, required.contains(key)));
    member.key = key;
    member.name = escaped(names[at], names[at] == "fields" || names[at] == "blank" || names[at] == other_keys_member);
    // pydantic calls a tag optional if it has a default, and yet cannot tell the alternatives apart without it.
    if (constant != constants.end() && use_ == Use::arguments)
      member.initializer = concat(" = ", value.text, "::", escaped(snake_case(constant->second)));
  }
  std::ranges::sort(type.members, {}, &Member::name);
  return uses;
}

Member TypeBuilder::member_of(const CppType& type, const Conjunction& schemas, bool required) {
  Member member{.type = type.text, .comment = description_in(schemas), .initializer = "{}"};
  // As in a diff: generators list an input that has a default as required, and the server fills it in all the same.
  const Json* fallback = note_in(spent_ ? schemas : reader_.expand(schemas).noted, "default");
  if (!required || (use_ == Use::arguments && fallback != nullptr)) {
    member.type = concat("std::optional<", type.text, ">");
  } else if (use_ == Use::arguments) {
    // A struct with required members cannot be left out as it is, and keeps its designated initializers.
    if (!type.has_required_members) member.type = concat("parley::Required<", type.text, ">");
    member.initializer.clear();
  }
  if (fallback != nullptr && !fallback->is_null()) add_line(member.comment, "Default: " + excerpt(fallback->dump()));
  if (!type.why_untyped.empty()) {
    add_line(member.comment, concat("Json, because ", type.why_untyped, "."));
    ++report_.untyped_properties;
  }
  ++report_.properties;
  return member;
}

}  // namespace parley::internal::generate
