#include "toolkit/values/maker.hpp"

#include <algorithm>
#include <unordered_set>

#include "toolkit/values/scalars.hpp"

namespace parley::internal::values {
namespace {

/// Deeper than real schemas require, and safe on a small stack.
constexpr std::size_t max_value_depth = 24;
/// From here down nothing optional is added, so that a recursive schema ends.
constexpr std::size_t varied_depth = 6;
/// The work of one attempt, in values and in kilobytes of text. It is room for a huge array of small objects.
constexpr std::size_t steps_per_attempt = 20'000;
/// Finds a value that one attempt in five would, all but once in a thousand times.
constexpr std::size_t attempts_per_style = 32;
/// Far more references and unions than bear on one real value. It ends a cycle of them.
constexpr std::size_t max_merged_parts = 128;

std::vector<JsonType> types_in(schema::TypeSet types) {
  using enum JsonType;
  std::vector<JsonType> list;
  for (const JsonType type : {string, object, array, integer, real, boolean, null})
    if ((types & schema::type_bit(type)) != 0) list.push_back(type);
  return list;
}

/// Takes the keywords that bring in other schemas off `schema`.
Json without_parts(Json schema) {
  for (const char* keyword : {"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "if", "then", "else"})
    schema.erase(keyword);
  return schema;
}

}  // namespace

ValueMaker::ValueMaker(Json root, const SamplerOptions& options)
    : root_(std::move(root)),
      references_(root_),
      checker_(root_, {.nullable = true}),
      options_(options),
      random_(options.seed) {}

std::optional<Json> ValueMaker::valid_value(Style style) {
  const std::size_t tries = style == Style::plain ? 1 : attempts_per_style;
  for (std::size_t count = 0; count < tries + 2 * attempts_per_style; ++count) {
    const Style fallback = count < tries + attempts_per_style ? Style::small : Style::varied;
    std::optional<Json> value = attempt(root_, count < tries ? style : fallback);
    if (value && status_of(*value) != Verdict::Status::invalid) return value;
  }
  return std::nullopt;
}

std::optional<Json> ValueMaker::attempt(const Json& schema, Style style) {
  steps_left_ = steps_per_attempt;
  return make(schema, style, 0);
}

Json ValueMaker::flattened(const Json& schema, Style style, std::size_t choice) {
  Json flat;
  std::vector<const Json*> parts{&schema};
  for (std::size_t at = 0; at < parts.size() && at < max_merged_parts; ++at) {
    const Json& part = *parts[at];
    flat = merged(flat, part.is_object() ? without_parts(part) : part);
    if (const Json* target = references_.target_of(part)) parts.push_back(target);
    for (const Json& each : part["allOf"]) parts.push_back(&each);
    for (const Json* choices : {&part["anyOf"], &part["oneOf"]})
      if (!choices->empty())
        parts.push_back(&(*choices)[style == Style::plain ? choice % choices->size() : random_.below(choices->size())]);
    if (!part.contains("if")) continue;
    if (style == Style::plain || random_.one_in(2)) {
      parts.insert(parts.end(), {&part["if"], &part["then"]});
    } else {
      parts.push_back(&part["else"]);
    }
  }
  return flat;
}

std::optional<Json> ValueMaker::choose(const std::vector<Json>& choices, Style style) {
  if (choices.empty()) return std::nullopt;
  return style == Style::plain ? choices.front() : random_.pick(choices);
}

std::optional<Json> ValueMaker::make(const Json& schema, Style style, std::size_t depth) {
  if (depth > max_value_depth || steps_left_ == 0) return std::nullopt;
  --steps_left_;
  if (style == Style::varied && (depth >= varied_depth || steps_left_ < steps_per_attempt / 2)) style = Style::small;
  const Json flat = flattened(schema, style);
  if (flat.contains("const")) return flat["const"];

  std::vector<Json> listed;
  const auto list = [&](const Json& value) {
    if (schema::has_type(value, declared_types(flat))) listed.push_back(value);
  };
  const bool suggested = style == Style::plain || random_.one_in(8);
  if (suggested && !flat["default"].is_null()) list(flat["default"]);
  if (suggested) std::for_each(flat["examples"].begin(), flat["examples"].end(), list);
  std::for_each(flat["enum"].begin(), flat["enum"].end(), list);
  if (!listed.empty() || flat["enum"].is_array()) return choose(listed, style);

  const std::vector<JsonType> types = types_in(likely_types(flat));
  const std::size_t first = style == Style::plain || types.empty() ? 0 : random_.below(types.size());
  for (std::size_t count = 0; count < types.size(); ++count) {
    std::optional<Json> value = make_typed(flat, types[(first + count) % types.size()], style, depth);
    if (!value) continue;
    steps_left_ -= std::min(steps_left_, value->string_or({}).size() / 1024);
    return value;
  }
  return std::nullopt;
}

std::optional<Json> ValueMaker::make_typed(const Json& flat, JsonType type, Style style, std::size_t depth) {
  if (type == JsonType::null) return Json(nullptr);
  if (type == JsonType::boolean) return Json(style != Style::plain && random_.one_in(2));
  if (type == JsonType::array) return make_array(flat, style, depth);
  if (type == JsonType::object) return make_object(flat, style, depth);
  const bool whole = type == JsonType::integer;
  if (style == Style::small || (style == Style::varied && random_.one_in(2))) {
    auto value = type == JsonType::string ? random_string(flat, random_) : random_number(flat, whole, random_);
    if (value) return value;
  }
  if (type != JsonType::string) return choose(edge_numbers(flat, whole), style);
  // Huge strings are slow to make and to send, so most lists of edges go without.
  const bool huge = style == Style::varied && random_.one_in(4);
  return choose(edge_strings(flat, huge ? options_.huge_length : 1, random_), style);
}

std::optional<Json> ValueMaker::make_array(const Json& flat, Style style, std::size_t depth) {
  const std::size_t least = std::max(count_or(flat["minItems"], 0), std::size_t{flat.contains("contains")});
  std::size_t wanted = tuple_of(flat).size();
  if (style == Style::plain && depth < varied_depth) wanted = std::max<std::size_t>(wanted, 1);
  if (style == Style::varied) wanted = random_.one_in(24) ? options_.huge_items : random_.below(wanted + 4);
  wanted = std::min(std::max(wanted, least), count_or(flat["maxItems"], SIZE_MAX));
  if (style == Style::varied && wanted >= options_.huge_items) style = Style::small;

  Json array = Json::array();
  std::unordered_set<std::size_t> hashes;
  for (std::size_t repeats = 0; array.size() < wanted && repeats < attempts_per_style;) {
    const Json& schema = item_schema(flat, array.size());
    const bool contained = array.size() < count_or(flat["minContains"], 1) && flat.contains("contains");
    const std::optional<Json> item =
        make(contained ? merged(schema, flat["contains"]) : schema, repeats > 0 ? Style::small : style, depth + 1);
    if (!item) break;
    const bool repeated = flat["uniqueItems"] == true && !hashes.insert(schema::hash_value(*item)).second;
    repeats = repeated ? repeats + 1 : 0;
    if (!repeated) array.push_back(*item);
  }
  if (array.size() < least) return std::nullopt;
  return array;
}

std::optional<Json> ValueMaker::make_object(const Json& flat, Style style, std::size_t depth) {
  Json object;
  const auto add = [&](std::string_view name) {
    if (object.contains(name)) return true;
    const Json* declared = flat["properties"].find(name);
    const auto value = make(declared != nullptr ? *declared : flat["additionalProperties"], style, depth + 1);
    if (value) object.set(name, *value);
    return value.has_value();
  };
  for (const Json& name : flat["required"])
    if (name.is_string() && !add(name.as_string())) return std::nullopt;
  // In quarters, so that objects with no optional member and with all of them both come up.
  const std::size_t share = style == Style::varied ? random_.below(5) : 0;
  for (const auto& property : flat["properties"].members()) {
    if (object.size() >= count_or(flat["maxProperties"], SIZE_MAX)) break;
    if (random_.below(4) < share || object.size() < count_or(flat["minProperties"], 0)) add(property.key);
  }
  for (const char* keyword : {"dependentRequired", "dependencies"})
    for (const auto& [key, names] : flat[keyword].members())
      for (const Json& name : names)
        if (object.contains(key) && name.is_string()) add(name.as_string());
  add_undeclared_members(object, flat, style, depth);
  return object;
}

void ValueMaker::add_undeclared_members(Json& object, const Json& flat, Style style, std::size_t depth) {
  const auto patterns = flat["patternProperties"].members();
  const bool is_map = !flat.contains("properties") || flat["additionalProperties"].is_object() || !patterns.empty();
  const std::size_t extra = is_map && style == Style::varied ? random_.below(3) : 0;
  const std::size_t wanted = std::max(object.size() + extra, count_or(flat["minProperties"], 0));
  for (std::size_t tries = 2 * (wanted - object.size()); tries > 0 && object.size() < wanted; --tries) {
    Json key_schema = merged(flat["propertyNames"], {{"type", "string"}});
    Json value_schema = flat["additionalProperties"];
    if (!patterns.empty() && key_schema.is_object()) {
      const Json::Member pattern = random_.pick(patterns);
      key_schema.set("pattern", pattern.key);
      value_schema = pattern.value;
    }
    const std::optional<Json> key = make(key_schema, Style::small, depth + 1);
    const std::optional<Json> value = make(value_schema, style, depth + 1);
    if (!key || !value || !key->is_string()) break;
    if (!flat["properties"].contains(key->as_string())) object.set(key->as_string(), *value);
  }
}

}  // namespace parley::internal::values
