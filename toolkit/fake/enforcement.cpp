#include "toolkit/fake/enforcement.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/result_check.hpp"
#include "parley/sampler.hpp"
#include "parley/schema.hpp"

namespace parley::testing::detail {
namespace {

using Violations = std::vector<Violation>;
using internal::concat;
using internal::in_quotes;

void refuse_if_any(std::int64_t code, std::string_view subject, const Violations& violations) {
  if (violations.empty()) return;
  const ValidationError error(subject, violations);
  throw RpcError(code, error.what(), {{"violations", error.to_json()["violations"]}});
}

/// The definition that a schema refers to, as generators write that, or else the schema.
const Json& definition_behind(const Json& schema, const Json& root) {
  const auto steps = internal::split(schema["$ref"].string_or({}), "/");
  return steps.size() == 3 && steps[0] == "#" ? root[steps[1]][steps[2]] : schema;
}

/// Whether an object's `properties` are all that it says about which members there are.
bool lists_its_members(const Json& schema) {
  constexpr auto others =
      std::to_array<std::string_view>({"additionalProperties", "patternProperties", "unevaluatedProperties", "allOf",
                                       "anyOf", "oneOf", "$ref", "if", "dependentSchemas", "dependencies"});
  return schema["properties"].is_object() &&
         std::ranges::none_of(others, [&](std::string_view key) { return schema.contains(key); });
}

/// JSON Schema allows members that it does not declare, but they are the caller's typing mistakes.
void find_undeclared(const Json& value, const Json& part, const Json& root, const std::string& pointer,
                     Violations& found) {
  const Json& schema = definition_behind(part, root);
  if (value.is_array() && schema["items"].is_object() && !schema.contains("prefixItems"))
    for (std::size_t index = 0; index < value.size(); ++index)
      find_undeclared(value[index], schema["items"], root, pointer_to(pointer, std::to_string(index)), found);
  const Json& properties = schema["properties"];
  const bool closed = lists_its_members(schema) && (pointer.empty() || !properties.empty());
  for (const auto& [name, member] : value.members()) {
    if (const Json* declared = properties.find(name)) {
      find_undeclared(member, *declared, root, pointer_to(pointer, name), found);
    } else if (closed && std::ranges::find(schema["required"], Json(name)) == schema["required"].end()) {
      found.push_back({pointer_to(pointer, name), "is not declared"});
    }
  }
}

void require_arguments(const std::string& subject, const Json& schema, const Json& arguments) {
  Violations violations;
  find_undeclared(arguments, schema, schema, "", violations);
  const Schema as_servers_read_it(schema, {.nullable = true, .required_defaults = true});
  for (Violation& violation : as_servers_read_it.validate(arguments.is_null() ? Json() : arguments).violations)
    violations.push_back(std::move(violation));
  refuse_if_any(rpc_code::invalid_params, "the arguments do not fit " + subject, violations);
}

}  // namespace

void require_tool_arguments(const Json& tool, const Json& arguments) {
  require_arguments("tool " + in_quotes(tool["name"].as_string()), tool["inputSchema"], arguments);
}

void require_prompt_arguments(const Json& prompt, const Json& arguments) {
  Json properties;
  Json required = Json::array();
  for (const Json& argument : prompt["arguments"]) {
    properties.set(argument["name"].as_string(), {{"type", "string"}});
    if (argument["required"] == true) required.push_back(argument["name"]);
  }
  require_arguments("prompt " + in_quotes(prompt["name"].as_string()),
                    {{"type", "object"}, {"properties", properties}, {"required", required}}, arguments);
}

bool fits_template(std::string_view uri_template, std::string_view uri) {
  std::size_t open = uri_template.find('{');
  if (open == std::string_view::npos) return uri == uri_template;
  if (!uri.starts_with(uri_template.substr(0, open))) return false;
  uri.remove_prefix(open);
  while (true) {
    uri_template.remove_prefix(std::min(uri_template.find('}'), uri_template.size() - 1) + 1);
    open = uri_template.find('{');
    if (open == std::string_view::npos) return uri.ends_with(uri_template);
    const std::size_t found = uri.find(uri_template.substr(0, open));
    if (found == std::string_view::npos) return false;
    uri.remove_prefix(found + open);
  }
}

std::optional<Json> structured_form_of(std::string_view text, const Json& output_schema) {
  std::vector<Json> candidates{Json(text)};
  try {
    candidates.insert(candidates.begin(), Json::parse(text));
  } catch (const ParseError&) {
    // It is only text.
  }
  const Schema schema(output_schema, {.nullable = true});
  const auto fits = [&](const Json& value) { return schema.validate(value).status == Verdict::Status::valid; };
  const auto members = output_schema["properties"].members();
  for (const Json& value : candidates) {
    if (fits(value)) return value;
    // SDKs wrap a result that is not an object in one with a single member.
    if (members.size() == 1 && fits({{members[0].key, value}})) return Json{{members[0].key, value}};
  }
  return plain_value(output_schema);
}

void require_result(Revision revision, std::string_view method, const Json& tool, const Json& result) {
  const std::string subject = concat("the fake's result for ", method, " breaks its contract");
  refuse_if_any(rpc_code::internal_error, subject, result_violations(revision, method, result));
  if (!tool.contains("outputSchema") || !result.contains("content") || result["isError"] == true) return;
  Violations violations{{"", "is missing"}};
  if (const Json* value = result.find("structuredContent"))
    violations = Schema(tool["outputSchema"], {.nullable = true}).validate(*value).violations;
  for (Violation& violation : violations) violation.pointer.insert(0, "/structuredContent");
  refuse_if_any(rpc_code::internal_error, subject, violations);
}

}  // namespace parley::testing::detail
