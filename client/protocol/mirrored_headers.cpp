#include "client/protocol/mirrored_headers.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/content.hpp"

namespace parley::internal {
namespace {

constexpr std::string_view mirror_keyword = "x-mcp-header";
/// HTTP servers refuse requests with far fewer headers than this.
constexpr std::size_t most_mirrored_arguments = 256;

bool is_mirrorable_type(const Json& type) {
  const auto allowed = [](const Json& name) { return is_among(name.string_or(""), {"string", "integer", "boolean"}); };
  if (!type.is_array()) return allowed(type);
  return std::ranges::any_of(type, allowed) &&
         std::ranges::all_of(type, [&](const Json& name) { return allowed(name) || name == "null"; });
}

}  // namespace

std::string header_value(std::string_view text) {
  constexpr std::string_view open = "=?base64?";
  constexpr std::string_view close = "?=";
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) && !text.starts_with(' ') &&
                     !text.ends_with(' ') && !(text.starts_with(open) && text.ends_with(close));
  return plain ? std::string(text) : concat(open, encode_base64(text), close);
}

MirroredArguments::MirroredArguments(const Json& input_schema) {
  const auto scan_all = [&](const StackLimit& stack) {
    rules_.clear();
    std::vector<std::string_view> path;
    scan(input_schema, path, true, stack);
  };
  try {
    run_deep_work(scan_all);
  } catch (const OutOfStack&) {
    fault_ = "the input schema is nested too deeply";
  }
}

void MirroredArguments::scan(const Json& schema, std::vector<std::string_view>& path, bool reachable,
                             const StackLimit& stack) {
  stack.check();
  for (const Json& branch : schema) scan(branch, path, false, stack);
  for (const auto& [keyword, value] : schema.members()) {
    if (keyword == mirror_keyword) add(schema, path, reachable);
    if (value.empty() || is_among(keyword, {"const", "default", "enum", "examples"})) continue;
    if (!is_among(keyword,
                  {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"})) {
      scan(value, path, false, stack);
      continue;
    }
    for (const auto& [name, subschema] : value.members()) {
      path.push_back(name);
      scan(subschema, path, reachable && keyword == "properties", stack);
      path.pop_back();
    }
  }
}

void MirroredArguments::add(const Json& schema, const std::vector<std::string_view>& path, bool reachable) {
  const std::string_view name = schema[mirror_keyword].string_or("");
  const auto same_name = [&](const Rule& rule) { return equal_ignoring_case(rule.name, name); };
  const bool is_token = !name.empty() && std::ranges::all_of(name, is_token_character);
  const std::string_view why = !is_token                                  ? "is not a header name"
                               : !reachable || path.empty()               ? "is not on a plain property"
                               : !is_mirrorable_type(schema["type"])      ? "is not on a string, integer or boolean"
                               : std::ranges::any_of(rules_, same_name)   ? "is used twice"
                               : rules_.size() == most_mirrored_arguments ? "is one too many"
                                                                          : "";
  if (why.empty()) {
    rules_.push_back({std::string(name), {path.begin(), path.end()}});
  } else if (fault_.empty()) {
    fault_ = concat(mirror_keyword, " ", in_quotes(name), " ", why);
  }
}

void MirroredArguments::append(const Json& arguments, Headers& headers) const {
  constexpr std::int64_t largest_safe = (std::int64_t{1} << 53) - 1;
  for (const Rule& rule : rules_) {
    const Json* value = &arguments;
    std::string pointer;
    for (const std::string& key : rule.path) {
      value = &(*value)[key];
      pointer = pointer_to(pointer, key);
    }
    if (value->is_null()) continue;
    const bool safe_integer = value->fits_int() && value->as_int() >= -largest_safe && value->as_int() <= largest_safe;
    if (!value->is_string() && !value->is_bool() && !safe_integer)
      throw ValidationError("an argument cannot go in its HTTP header",
                            {{pointer, "must be a string, a boolean or an integer below 2^53"}});
    headers.push_back({"Mcp-Param-" + rule.name, value->is_string() ? header_value(value->as_string())
                                                 : safe_integer     ? std::to_string(value->as_int())
                                                                    : value->dump()});
  }
}

}  // namespace parley::internal
