#include "cli/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>

#include "cli/files.hpp"
#include "cli/text.hpp"

namespace parley::cli {
namespace {

using Schemas = std::vector<const Json*>;

const Json& referred_to(const Json& root, std::string_view reference) {
  const Json* at = &root;
  for (std::size_t start = reference.find('/'); start != std::string_view::npos;) {
    const std::size_t end = reference.find('/', start + 1);
    const std::string_view step = reference.substr(start + 1, end - start - 1);
    std::size_t index = 0;
    std::from_chars(step.data(), step.data() + step.size(), index);
    at = at->is_array() ? &(*at)[index] : &(*at)[step];
    start = end;
  }
  return *at;
}

/// These schemas, and all that they refer to or combine.
Schemas with_parts(Schemas schemas, const Json& root) {
  std::set<const Json*> seen(schemas.begin(), schemas.end());
  const auto add = [&](const Json& part) {
    if (seen.insert(&part).second) schemas.push_back(&part);
  };
  for (std::size_t next = 0; next < schemas.size(); ++next) {
    const Json& schema = *schemas[next];
    if (const std::string_view reference = schema["$ref"].string_or({}); reference.starts_with('#'))
      add(referred_to(root, reference));
    for (const char* keyword : {"allOf", "anyOf", "oneOf"}) std::ranges::for_each(schema[keyword], add);
  }
  return schemas;
}

std::string_view type_word(const Json& value) {
  constexpr std::array<std::string_view, 7> words{"null", "boolean", "number", "number", "string", "array", "object"};
  return words[static_cast<std::size_t>(value.type())];
}

std::set<std::string_view> types_in(const Schemas& schemas) {
  std::set<std::string_view> types;
  const auto add = [&](const Json& type) {
    if (type.is_string()) types.insert(type == "integer" ? "number" : type.as_string());
  };
  for (const Json* schema : schemas) {
    add((*schema)["type"]);
    std::ranges::for_each((*schema)["type"], add);
    for (const Json& value : (*schema)["enum"]) types.insert(type_word(value));
    if (const Json* value = schema->find("const")) types.insert(type_word(*value));
  }
  return types;
}

std::optional<Json> json_in(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const ParseError&) {
    return std::nullopt;
  }
}

Json typed_by(std::string_view text, const Schemas& given, const Json& root, bool is_item) {
  const Schemas schemas = with_parts(given, root);
  const auto types = types_in(schemas);
  const auto json = json_in(text);
  if (json && !json->is_string() && (types.empty() || types.contains(type_word(*json))))
    return Json::parse(text, {.unique_keys = true});  // Again, since a repeated key is a mistake and not plain text.
  if (types.contains("string")) return text;
  if (const std::string word = lower_case(text); types.contains("boolean") && (word == "true" || word == "false"))
    return word == "true";
  const bool meant_as_json = text.starts_with('[') || (text.starts_with('{') && types.contains("object"));
  if (meant_as_json && (types.contains("array") || types.contains("object")))
    return Json::parse(text, {.relaxed = true, .unique_keys = true});
  if (is_item || !types.contains("array")) return text;
  Schemas items;
  for (const Json* schema : schemas) items.push_back(&(*schema)["items"]);
  return Json::array({typed_by(text, items, root, true)});
}

/// Takes quoted text off the front of `rest`, and returns what it stands for.
std::string take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return text;
    }
    if (quote == '"' && (rest.substr(at, 2) == "\\\"" || rest.substr(at, 2) == "\\\\")) ++at;
    text += rest[at];
  }
  throw UsageError("a quote is not closed");
}

/// Takes a JSON object or array off the front of `rest`, as it is.
std::string_view take_json(std::string_view& rest) {
  const std::string_view whole = rest;
  int depth = 0;
  while (!rest.empty()) {
    if (rest.front() == '"') {
      take_quoted(rest);
      continue;
    }
    if (rest.front() == '{' || rest.front() == '[') ++depth;
    if (rest.front() == '}' || rest.front() == ']') --depth;
    rest.remove_prefix(1);
    if (depth == 0) return whole.substr(0, whole.size() - rest.size());
  }
  throw UsageError("a bracket is not closed");
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  constexpr std::string_view spaces = " \t\r";
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; line.starts_with(byte_order_mark))
    line.remove_prefix(byte_order_mark.size());
  std::vector<std::string> words;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(spaces), line.size()));
    if (line.empty() || line.front() == '#') return words;
    std::string& word = words.emplace_back();
    while (!line.empty() && spaces.find(line.front()) == std::string_view::npos) {
      if (line.front() == '"' || line.front() == '\'') {
        word += take_quoted(line);
      } else if ((line.front() == '{' || line.front() == '[') && (word.empty() || word.ends_with('='))) {
        word += take_json(line);
      } else {
        if (line.front() == '\\' && line.size() > 1) line.remove_prefix(1);
        word += line.front();
        line.remove_prefix(1);
      }
    }
  }
}

Json typed_value(std::string_view text, const Json& schema, const Json& root) {
  return typed_by(text, {&schema}, root, false);
}

Json with_assignments(Json arguments, std::span<const std::string> words, const Json& schema) {
  const Schemas objects = with_parts({&schema}, schema);
  std::map<std::string, Json> assigned;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0) throw UsageError(brief(word) + " is not KEY=VALUE");
    const std::string key = word.substr(0, equals);
    Schemas declared;
    Schemas otherwise;
    for (const Json* object : objects) {
      if (const Json* property = (*object)["properties"].find(key)) declared.push_back(property);
      otherwise.push_back(&(*object)["additionalProperties"]);
    }
    const Json value = reading(
        key, [&] { return typed_by(word.substr(equals + 1), declared.empty() ? otherwise : declared, schema, false); });
    const auto [entry, added] = assigned.emplace(key, value);
    if (added) continue;
    if (!entry->second.is_array() || !value.is_array()) throw UsageError(brief(key) + " is given twice");
    for (const Json& item : value) entry->second.push_back(item);
  }
  for (const auto& [key, value] : assigned) arguments.set(key, value);
  return arguments;
}

Json parse_object(std::string_view text) {
  Json value = Json::parse(text, {.relaxed = true, .unique_keys = true});
  if (!value.is_object()) throw UsageError("this must be a JSON object, not " + std::string(describe(value.type())));
  return value;
}

}  // namespace parley::cli
