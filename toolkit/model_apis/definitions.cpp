// Tool definitions for model APIs.
#include <algorithm>
#include <unordered_set>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/model_apis.hpp"
#include "toolkit/model_apis/conversion.hpp"
#include "toolkit/model_apis/strict.hpp"

namespace parley {
namespace {

using namespace internal::model_apis;
using internal::concat;
using internal::in_quotes;

/// Gemini allows a dot in a name and `is_model_tool_name` does not, so this makes no name that is another tool's.
constexpr std::string_view gemini_name_prefix = "tool.";

bool needs_gemini_prefix(std::string_view name) noexcept { return name.find_first_of("0123456789-") == 0; }

Json model_definition(const Tool& tool, std::string_view schema_key, Json schema) {
  if (!is_model_tool_name(tool.name))
    throw UsageError(concat("model APIs refuse the tool name ", in_quotes(tool.name),
                            ": it must be 1 to 64 characters of A-Za-z0-9_-. A Hub gives tools such names."));
  Json definition = {{"name", tool.name}};
  const std::string description = tool.description.value_or(tool.title.value_or(""));
  if (!description.empty()) definition.set("description", description);
  return definition.set(schema_key, std::move(schema));
}

Json openai_function(const Tool& tool, bool strict) {
  if (strict) {
    Json schema = convert_schema(tool.input_schema, openai_strict_rules).schema;
    // Below the root an object with no properties is a free-form one. Here it is a tool that takes nothing.
    if (!schema.contains("additionalProperties") && !schema.contains("required"))
      close_object(schema.set("additionalProperties", false));
    if (is_strict(schema)) return model_definition(tool, "parameters", schema).set("strict", true);
  }
  Json function = model_definition(tool, "parameters", convert_schema(tool.input_schema, openai_rules).schema);
  return strict ? function.set("strict", false) : function;
}

void require_at_most(std::size_t most, std::size_t count, std::string_view api) {
  if (count > most)
    throw UsageError(concat(api, " takes at most ", std::to_string(most), " tools in a request, not ",
                            std::to_string(count), ". Offer fewer: a Hub can filter and search its tools."));
}

}  // namespace

bool is_model_tool_name(std::string_view name) noexcept {
  const auto allowed = [](char character) { return internal::is_alphanumeric_or(character, "_-"); };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

std::string_view restore_tool_name(std::string_view name) noexcept {
  if (!name.starts_with(gemini_name_prefix)) return name;
  const std::string_view rest = name.substr(gemini_name_prefix.size());
  return needs_gemini_prefix(rest) ? rest : name;
}

std::string_view describe(ModelApi api) noexcept {
  if (api == ModelApi::openai) return "OpenAI";
  return api == ModelApi::anthropic ? "Anthropic" : "Gemini";
}

std::vector<Violation> schema_refusals(ModelApi api, const Json& input_schema) {
  // Gemini passes over keywords that it does not know. With none merged away, the pointers are the original's.
  constexpr SchemaRules gemini_as_sent{.keys = gemini_rules.keys, .needs_items = gemini_rules.needs_items};
  if (api == ModelApi::gemini) return convert_schema(input_schema, gemini_as_sent).refusals;
  return convert_schema(input_schema, api == ModelApi::openai ? openai_rules : anthropic_rules).refusals;
}

Json openai::tool(const Tool& definition, const OpenAiToolOptions& options) {
  return {{"type", "function"}, {"function", openai_function(definition, options.strict)}};
}

Json openai_responses::tool(const Tool& definition, const OpenAiToolOptions& options) {
  Json function = openai_function(definition, options.strict);
  // This API is strict unless it is told not to be.
  return function.set("type", "function").set("strict", function["strict"] == true);
}

Json anthropic::tool(const Tool& definition) {
  return model_definition(definition, "input_schema", convert_schema(definition.input_schema, anthropic_rules).schema);
}

Json gemini::tool(const Tool& definition) {
  Json declaration = model_definition(definition, "parametersJsonSchema",
                                      convert_schema(definition.input_schema, gemini_rules).schema);
  if (needs_gemini_prefix(definition.name)) declaration.set("name", concat(gemini_name_prefix, definition.name));
  if (!declaration.contains("description")) declaration.set("description", definition.name);
  return declaration;
}

Json detail::shape_tools(std::span<const Tool> tools, ToolShape shape, bool strict) {
  if (shape == ToolShape::openai) require_at_most(openai_max_tools, tools.size(), "OpenAI's Chat Completions API");
  if (shape == ToolShape::gemini) require_at_most(gemini_max_tools, tools.size(), "Gemini");
  std::unordered_set<std::string_view> names;
  Json shaped = Json::array();
  for (const Tool& tool : tools) {
    if (!names.insert(tool.name).second)
      throw UsageError(concat("model APIs refuse two tools named ", in_quotes(tool.name), ". A Hub keeps them apart."));
    if (shape == ToolShape::openai) shaped.push_back(openai::tool(tool, {strict}));
    if (shape == ToolShape::openai_responses) shaped.push_back(openai_responses::tool(tool, {strict}));
    if (shape == ToolShape::anthropic) shaped.push_back(anthropic::tool(tool));
    if (shape == ToolShape::gemini) shaped.push_back(gemini::tool(tool));
  }
  if (shape != ToolShape::gemini || shaped.empty()) return shaped;
  return Json::array({Json{{"functionDeclarations", shaped}}});
}

}  // namespace parley
