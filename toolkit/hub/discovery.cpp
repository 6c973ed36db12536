#include "toolkit/hub/discovery.hpp"

#include "client/base/text.hpp"
#include "parley/model_apis.hpp"
#include "parley/schema.hpp"

namespace parley {
namespace internal {
namespace {

/// The right tool is nearly always among five, and fifty definitions are as much as a turn should carry.
constexpr std::size_t usual_search_results = 5;
constexpr std::size_t most_search_results = 50;

Tool search_tool_definition() {
  const Json properties = {
      {"query", {{"type", "string"}, {"description", "A few words on what the tool should do, or its name."}}},
      {"limit",
       {{"type", "integer"},
        {"minimum", 1},
        {"maximum", most_search_results},
        {"description",
         concat("How many tools to return. The default is ", std::to_string(usual_search_results), ".")}}},
      {"detail",
       {{"type", "string"},
        {"enum", Json::array({"names", "descriptions", "schemas"})},
        {"description", "How much to return of each. The default is schemas, which a call needs."}}}};
  return {.name = std::string(search_tool_name),
          .description = "Finds the tools that are available for a task, best first. Run one with call_tool.",
          .input_schema = {{"type", "object"}, {"properties", properties}, {"required", Json::array({"query"})}},
          .annotations = ToolAnnotations{.read_only = true}};
}

Tool call_tool_definition() {
  const Json properties = {
      {"name", {{"type", "string"}, {"description", "The tool's name, exactly as search_tools gave it."}}},
      {"arguments",
       {{"type", "object"},
        {"additionalProperties", true},
        {"description", "Arguments that fit the tool's inputSchema."}}}};
  return {.name = std::string(call_tool_name),
          .description = "Runs a tool that search_tools has found.",
          .input_schema = {{"type", "object"}, {"properties", properties}, {"required", Json::array({"name"})}}};
}

void check_own_arguments(const Tool& tool, const Json& arguments) {
  const Verdict verdict = Schema(tool.input_schema).validate(arguments);
  if (verdict.status == Verdict::Status::invalid)
    throw ValidationError(concat("the arguments do not fit tool ", in_quotes(tool.name)), verdict.violations);
}

}  // namespace

ToolResult run_search_tool(const HubCore& core, const Json& arguments) {
  const Json asked = restore_arguments(search_tool_definition(), arguments);
  check_own_arguments(search_tool_definition(), asked);
  const std::size_t limit = asked.contains("limit") ? from_json<std::size_t>(asked["limit"]) : usual_search_results;
  const std::string_view detail = asked["detail"].string_or("schemas");
  Json found = Json::array();
  for (const Offered<Tool>& tool : core.search(asked["query"].as_string(), limit)) {
    Json entry = {{"name", tool.name}};
    if (detail != "names" && tool.description) entry.set("description", *tool.description);
    if (detail == "schemas") entry.set("inputSchema", tool.input_schema);
    found.push_back(std::move(entry));
  }
  const Json tools = {{"tools", found}};
  return {.content = {TextContent{.text = tools.dump()}}, .structured_content = tools};
}

std::pair<std::string, Json> read_call_tool(const Json& arguments) {
  Json asked = restore_arguments(call_tool_definition(), arguments);
  // Those are for the tool itself to restore and check: a model may well send them as text.
  Json inner = asked["arguments"];
  check_own_arguments(call_tool_definition(), asked.erase("arguments"));
  return {std::string(asked["name"].as_string()), std::move(inner)};
}

}  // namespace internal

std::vector<Tool> discovery_tools() { return {internal::search_tool_definition(), internal::call_tool_definition()}; }

}  // namespace parley
