#include "toolkit/values/variations.hpp"

#include <algorithm>
#include <unordered_set>

#include "toolkit/values/scalars.hpp"

namespace parley::internal::values {
namespace {

using Values = std::vector<Json>;

/// These keep the list to a few thousand values, however large or recursive the schema is.
constexpr std::size_t max_varied_depth = 5;
constexpr std::size_t max_varied_schemas = 300;
constexpr std::size_t max_varied_choices = 12;

bool allows(const Json& flat, JsonType type) { return (likely_types(flat) & schema::type_bit(type)) != 0; }

bool has_default(const Json& flat, const Json& name) {
  return flat["properties"][name.string_or({})].contains("default");
}

class Varier {
 public:
  Varier(ValueMaker& maker, Variation kind) : maker_(maker), kind_(kind) {}

  /// Values in place of one that fits the schema, not yet checked.
  Values of(const Json& schema, std::size_t depth) {
    Values values;
    Values forms;
    for (std::size_t choice = 0; choice < max_varied_choices && depth < max_varied_depth; ++choice) {
      const Json flat = maker_.flattened(schema, Style::plain, choice);
      if (std::ranges::count(forms, flat) != 0 || ++schemas_ > max_varied_schemas) break;
      forms.push_back(flat);
      if (kind_ == Variation::edge) add_edges(values, flat);
      if (kind_ == Variation::near_miss) add_near_misses(values, flat);
      const std::optional<Json> plain = maker_.attempt(flat, Style::plain);
      if (plain && plain->is_object()) vary_members(values, flat, *plain, depth);
      if (plain && plain->is_array()) vary_items(values, flat, *plain, depth);
    }
    return values;
  }

 private:
  /// Adds a plain value of the schema with some of its keywords replaced.
  void add_with(Values& values, Json flat, const Json& keywords) {
    flat.erase("default").erase("examples");
    for (const auto& [name, value] : keywords.members()) flat.set(name, value);
    if (const std::optional<Json> value = maker_.attempt(flat, Style::plain)) values.push_back(*value);
  }

  void add_sized(Values& values, const Json& flat, JsonType type, std::size_t size) {
    if (type == JsonType::array) add_with(values, flat, {{"type", "array"}, {"minItems", size}, {"maxItems", size}});
    if (type == JsonType::string)
      add_with(values, flat, {{"type", "string"}, {"minLength", size}, {"maxLength", size}});
  }

  void add_edges(Values& values, const Json& flat) {
    const auto add_all = [&](const auto& more) { values.insert(values.end(), more.begin(), more.end()); };
    if (flat.contains("const")) values.push_back(flat["const"]);
    add_all(flat["enum"]);
    if (flat.contains("const") || flat.contains("enum")) return;
    if (allows(flat, JsonType::null)) values.emplace_back(nullptr);
    if (allows(flat, JsonType::boolean)) add_all(Values{false, true});
    if (allows(flat, JsonType::integer)) add_all(edge_numbers(flat, !allows(flat, JsonType::real)));
    if (allows(flat, JsonType::string)) add_all(edge_strings(flat, maker_.options().huge_length, maker_.random()));
    if (allows(flat, JsonType::array)) {
      const std::size_t most = std::min(maker_.options().huge_items, count_or(flat["maxItems"], SIZE_MAX));
      for (const std::size_t size : {count_or(flat["minItems"], 0), std::size_t{2}, std::size_t{3}, most})
        add_sized(values, flat, JsonType::array, size);
    }
    if (allows(flat, JsonType::object))
      for (const std::size_t size : {count_or(flat["minProperties"], 0), flat["properties"].size()})
        add_with(values, flat, {{"type", "object"}, {"minProperties", size}});
  }

  /// Leaves out what common libraries convert on purpose: "1" or true for a number, 1 for a boolean or a string, an
  /// undeclared member, and a repeat in a set.
  void add_near_misses(Values& values, const Json& flat) {
    values.push_back(allows(flat, JsonType::string) ? Json{{"wrong", "type"}} : Json("wrong type"));
    if (allows(flat, JsonType::integer) && !allows(flat, JsonType::real))
      if (const Values whole = edge_numbers(flat, true); !whole.empty())
        values.emplace_back(whole[0].as_double() + 0.5);
    if (flat.contains("enum") || flat.contains("const"))
      values.push_back(flat["enum"][0].is_number() || flat["const"].is_number() ? Json(987'654) : Json("not listed"));
    if (flat.contains("pattern")) values.insert(values.end(), {"?! no match", ""});
    for (const auto& [bound, step] : {std::pair("minimum", -1), std::pair("maximum", 1), std::pair("multipleOf", 1),
                                      std::pair("exclusiveMinimum", 0), std::pair("exclusiveMaximum", 0)}) {
      if (!flat[bound].is_number()) continue;
      const bool whole = flat[bound].fits_int() && flat[bound] != INT64_MAX && flat[bound] != INT64_MIN;
      values.push_back(whole ? Json(flat[bound].as_int() + step) : Json(flat[bound].as_double() + step));
    }
    for (const auto& [least, most, type] : {std::tuple("minLength", "maxLength", JsonType::string),
                                            std::tuple("minItems", "maxItems", JsonType::array)}) {
      if (count_or(flat[least], 0) > 0) add_sized(values, flat, type, count_or(flat[least], 0) - 1);
      if (const std::size_t size = count_or(flat[most], SIZE_MAX); size < SIZE_MAX)
        add_sized(values, flat, type, size + 1);
    }
  }

  void vary_members(Values& values, const Json& flat, const Json& plain, std::size_t depth) {
    for (const auto& [name, schema] : flat["properties"].members())
      for (const Json& member : of(schema, depth + 1)) values.push_back(Json(plain).set(name, member));
    if (flat["additionalProperties"].is_object())
      for (const Json& member : of(flat["additionalProperties"], depth + 1))
        values.push_back(Json(plain).set("key", member));
    if (kind_ != Variation::near_miss) return;
    for (const Json& name : flat["required"]) {
      if (has_default(flat, name)) continue;
      values.push_back(Json(plain).erase(name.string_or({})));
      values.push_back(Json(plain).set(name.string_or({}), nullptr));
    }
  }

  void vary_items(Values& values, const Json& flat, const Json& plain, std::size_t depth) {
    for (std::size_t index = 0; index < std::min(plain.size(), tuple_of(flat).size() + 1); ++index) {
      Values items(plain.begin(), plain.end());
      for (const Json& item : of(item_schema(flat, index), depth + 1)) {
        items[index] = item;
        values.push_back(Json::array(items));
      }
    }
  }

  ValueMaker& maker_;
  Variation kind_;
  std::size_t schemas_ = 0;
};

}  // namespace

std::vector<Json> variations(ValueMaker& maker, Variation kind) {
  const auto wanted = kind == Variation::edge ? Verdict::Status::valid : Verdict::Status::invalid;
  std::unordered_set<std::size_t> hashes;
  Values kept;
  for (const Json& value : Varier(maker, kind).of(maker.root(), 0)) {
    const Verdict::Status status = maker.status_of(value);
    const bool fits = status == wanted || (kind == Variation::edge && status == Verdict::Status::unchecked);
    if (fits && hashes.insert(schema::hash_value(value)).second) kept.push_back(value);
  }
  return kept;
}

}  // namespace parley::internal::values
