// The part of TypeBuilder that picks a type for a schema.
#include "toolkit/generate/types.hpp"

#include <algorithm>
#include <cmath>

#include "client/base/on_exit.hpp"
#include "client/base/text.hpp"
#include "toolkit/generate/identifiers.hpp"
#include "toolkit/generate/schema_rewrite.hpp"

namespace parley::internal::generate {
namespace {

using contract::Conjunction;
using contract::End;
using contract::Facet;
using contract::Facets;
using contract::Family;
using contract::Variant;

constexpr std::string_view json_type = "parley::Json";
// Compilers stop at 900 nested instantiations, and reading one level of a value takes about twenty.
constexpr std::size_t deepest_type = 32;
// A longer list is data rather than a record, and a tuple or variant of it is slow to compile.
constexpr std::size_t most_type_arguments = 64;

constexpr std::string_view any_members = "it is an object with any members";

CppType untyped(std::string why) { return {std::string(json_type), std::move(why)}; }

/// A template's instance, such as `std::vector<T>`. `name` ends where the first type goes.
CppType instance(std::string_view name, const std::vector<CppType>& arguments) {
  CppType whole{std::string(name)};
  for (const CppType& each : arguments) {
    whole.text.append(&each == arguments.data() ? "" : ", ").append(each.text);
    whole.uses.insert(whole.uses.end(), each.uses.begin(), each.uses.end());
    if (whole.why_untyped.empty()) whole.why_untyped = each.why_untyped;
  }
  whole.text += '>';
  return whole;
}

CppType union_of(const std::vector<CppType>& types) {
  std::vector<CppType> distinct;
  std::set<std::string_view> seen;
  for (const CppType& type : types)
    if (seen.insert(type.text).second) distinct.push_back(type);
  if (distinct.size() == 1) return distinct.front();
  if (distinct.size() > most_type_arguments) return untyped("it has too many alternatives");
  // Beside `Json`, which converts from text and numbers too, it would be ambiguous which alternative an initializer
  // means.
  for (CppType& type : distinct)
    if (type.text == json_type && type.why_untyped == any_members) type.text = "std::map<std::string, parley::Json>";
  // The first alternative that fits is taken, and `Json` fits anything.
  std::stable_partition(distinct.begin(), distinct.end(), [](const CppType& type) { return type.text != json_type; });
  return instance("std::variant<", distinct);
}

bool says(const Facets& facets, std::initializer_list<std::string_view> keywords) {
  const Variant any{Family::every, facets};
  return std::ranges::any_of(keywords, [&](std::string_view keyword) { return !any.all(keyword).empty(); });
}

std::string_view number_type_of(const Variant& number) {
  if (!number.whole_numbers()) return "double";
  const long double most = number.bound(End::upper, true).value;
  const bool is_large = std::isfinite(most) && most > 0x1p63L;
  return is_large && number.bound(End::lower, true).value <= 0 ? "std::uint64_t" : "std::int64_t";
}

bool has_members(const Variant& object) { return !object.declared().empty() || !object.required().empty(); }

/// Alternatives that differ only in which members they require are one struct, which requires what all of them do.
void merge_if_same_members(std::vector<Variant>& objects) {
  if (objects.size() < 2) return;
  Facets common = objects.front().facets;
  for (const Variant& object : objects)
    std::erase_if(common, [&](const Facet& facet) { return std::ranges::count(object.facets, facet) == 0; });
  if (!says(common, {"properties"})) return;
  for (const Variant& object : objects)
    for (const Facet& facet : object.facets)
      if (std::ranges::count(common, facet) == 0 && says({facet}, {"properties"})) return;
  objects = {{Family::object, common}};
}

}  // namespace

TypeBuilder::Place TypeBuilder::Place::inside(std::string_view suffix, std::string_view step) const {
  return {concat(name, suffix), concat(path, "/", step), in_definitions};
}

TypeBuilder::TypeBuilder(const Json& schema, Use use, GeneratedHeader& report)
    : schema_(reduced_for_typing(schema)), use_(use), report_(report), reader_(schema_, allowance_) {
  index_definitions();
}

CppType TypeBuilder::root_type() {
  const Place root{.name = use_ == Use::arguments ? "Arguments" : "Result", .path = "#", .is_root = true};
  return type_of(Conjunction{&schema_}, root);
}

CppType TypeBuilder::type_of(const Conjunction& schemas, const Place& place) {
  if (depth_ == deepest_type) return untyped("it is nested too deeply");
  ++depth_;
  const OnExit leave([&] { --depth_; });
  try {
    if (!spent_) {
      const contract::Expansion expansion = reader_.expand(schemas);
      if (!expansion.obstacle.empty()) return untyped(expansion.obstacle);
      CppType type = type_of(expansion.alternatives, place);
      allowance_.spend(1 + type.text.size() / 16);
      return type;
    }
  } catch (const contract::Allowance::Spent&) {
    // The reader may have kept a half-made answer, so it is asked nothing more.
    spent_ = true;
  }
  return untyped("the schema has too many combinations");
}

CppType TypeBuilder::type_of(const std::vector<Facets>& alternatives, const Place& place) {
  Choices choices = choices_in(alternatives);
  if (place.is_root && use_ == Use::arguments) {
    // Arguments are an object, whatever else the schema allows.
    choices = {.objects = std::move(choices.objects)};
    if (choices.objects.empty()) choices.objects.emplace_back();
  }
  if (choices.anything) return untyped("the schema allows any value");

  std::vector<CppType> types;
  if (choices.boolean) types.push_back({"bool"});
  if (!choices.number_type.empty()) types.push_back({std::string(choices.number_type)});
  const bool has_rivals = !choices.arrays.empty() || !choices.objects.empty() || place.is_root;
  if (choices.any_string) {
    types.push_back({"std::string"});
  } else if (!choices.strings.empty()) {
    const Place own = has_rivals ? place.inside("Enum", "enum") : place;
    types.push_back(enum_type(choices.strings, place_of(choices.strings_from, own), use_ == Use::result));
  }
  for (const Variant& array : choices.arrays) types.push_back(collection_type(array, place));
  add_object_types(std::move(choices.objects), place, types);

  if (types.empty()) return choices.null ? CppType{"std::monostate"} : untyped("the schema allows no value");
  const CppType type = union_of(types);
  return choices.null && type.text != json_type ? instance("parley::Nullable<", {type}) : type;
}

TypeBuilder::Choices TypeBuilder::choices_in(const std::vector<Facets>& alternatives) {
  Choices choices;
  const auto add_number = [&](std::string_view type) {
    choices.number_type = choices.number_type.empty() || choices.number_type == type ? type : "double";
  };
  for (const Facets& facets : alternatives) {
    allowance_.spend(Variant{Family::every, facets}.weight());
    if (!says(facets, {"type", "enum", "const"})) {
      // Strictly these keywords let any other kind of value pass, but nobody who writes them means that.
      if (says(facets, {"properties", "additionalProperties", "required"})) {
        choices.objects.push_back({Family::object, facets});
      } else if (says(facets, {"items", "prefixItems"})) {
        choices.arrays.push_back({Family::array, facets});
      } else {
        choices.anything = true;
      }
      continue;
    }
    const contract::Shape& shape = reader_.shape({facets});
    allowance_.spend(shape.literals.size());
    // A result's list of numbers may gain a fraction.
    const bool stays_whole = use_ == Use::arguments || Variant{Family::number, facets}.whole_numbers();
    for (const auto& [text, value] : shape.literals) {
      choices.null = choices.null || value.is_null();
      choices.boolean = choices.boolean || value.is_bool();
      choices.anything = choices.anything || value.is_array() || value.is_object();
      if (value.is_number()) add_number(value.fits_int() && stays_whole ? "std::int64_t" : "double");
      if (!value.is_string()) continue;
      choices.strings.emplace(value.as_string());
      choices.strings_from = facets;
    }
    for (const Variant& variant : shape.variants) {
      if (variant.family == Family::number) add_number(number_type_of(variant));
      if (variant.family == Family::string) choices.any_string = true;
      if (variant.family == Family::array) choices.arrays.push_back(variant);
      if (variant.family == Family::object) choices.objects.push_back(variant);
    }
  }
  return choices;
}

void TypeBuilder::add_object_types(std::vector<Variant> objects, const Place& place, std::vector<CppType>& types) {
  merge_if_same_members(objects);
  const bool in_union = objects.size() > 1;
  struct Alternative {
    std::size_t demands;
    CppType type;
  };
  std::vector<Alternative> alternatives;
  bool tagged = false;
  for (const Variant& object : objects) {
    const auto constants = in_union ? constants_of(object) : std::map<std::string_view, std::string>();
    tagged = tagged || !constants.empty();
    const std::string label =
        constants.empty() ? "Option" + std::to_string(alternatives.size() + 1) : constants.begin()->second;
    const Place own = in_union ? place.inside(pascal_case(label), label) : place;
    const bool closed = is_closed(object) && object.all("patternProperties").empty();
    if (has_members(object) || closed || (own.is_root && use_ == Use::arguments)) {
      alternatives.push_back({1 + object.required().size(), struct_type(object, own, in_union)});
    } else {
      alternatives.push_back({0, collection_type(object, own)});
    }
  }
  // The first alternative that fits is taken, so the most demanding goes first.
  std::ranges::stable_sort(alternatives, std::greater(), &Alternative::demands);
  for (Alternative& each : alternatives) types.push_back(std::move(each.type));
  // A diff calls a new value of a tag safe, so a result needs somewhere to put it.
  if (tagged && use_ == Use::result) types.push_back({std::string(json_type)});
}

CppType TypeBuilder::collection_type(const Variant& collection, const Place& place) {
  if (!open_collections_.insert(collection).second) return untyped("it holds its own kind, and not in an object");
  const OnExit close([&] { open_collections_.erase(collection); });
  const Place own = place_of(collection.facets, place);
  return collection.family == Family::array ? array_type(collection, own) : map_type(collection, own);
}

CppType TypeBuilder::array_type(const Variant& array, const Place& place) {
  const std::size_t size = array.tuple_size();
  if (size > most_type_arguments) return instance("std::vector<", {untyped("it lists too many items")});
  std::vector<CppType> items;
  for (std::size_t index = 0; index < size; ++index) {
    const std::string number = std::to_string(index + 1);
    items.push_back(type_of(array.item(index), place.inside("Item" + number, number)));
  }
  const auto length = static_cast<long double>(size);
  const bool ends = array.bound(End::upper, true).value <= length || reader_.expand(array.item(size)).allows_nothing();
  if (size != 0 && ends && -array.bound(End::lower, true).value >= length) return instance("std::tuple<", items);

  if (size == 0 || !ends) items.push_back(type_of(array.item(size), place.inside("Item", "items")));
  const auto first_untyped = std::ranges::find(items, json_type, &CppType::text);
  CppType item = first_untyped != items.end() ? *first_untyped : union_of(items);
  // A vector may hold the struct that it is a member of.
  if (item.text == concat("parley::Box<", current_struct_, ">") && open_collections_.size() == 1)
    item.text = current_struct_;
  return instance("std::vector<", {item});
}

CppType TypeBuilder::map_type(const Variant& object, const Place& place) {
  Conjunction values = object.member({});
  if (const auto patterns = object.all("patternProperties"); !patterns.empty()) {
    if (patterns.size() != 1 || patterns.front()->size() != 1 || !is_closed(object))
      return untyped("the type of each member depends on its name");
    values = {&patterns.front()->members().front().value};
  }
  const CppType value = type_of(values, place.inside("Value", "values"));
  if (value.text == json_type) return untyped(std::string(any_members));
  return instance("std::map<std::string, ", {value});
}

}  // namespace parley::internal::generate
