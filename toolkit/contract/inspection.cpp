#include "client/base/text.hpp"
#include "parley/model_apis.hpp"
#include "parley/result_check.hpp"
#include "parley/schema.hpp"
#include "toolkit/contract/audit.hpp"
#include "toolkit/contract/schema_diff.hpp"

namespace parley::internal::contract {
namespace {

std::vector<Violation> tool_schema_problems(const Json& schema, bool must_be_object, Revision revision) {
  std::vector<Violation> problems = Schema(schema).problems();
  if (must_be_object && schema["type"] != "object")
    problems.insert(problems.begin(), {"", R"(lacks "type": "object")"});
  if (is_modern(revision)) return problems;
  for (const auto& [name, property] : schema["properties"].members())
    if (property.is_bool())
      problems.push_back({pointer_to("/properties", name), "must be an object before 2026-07-28"});
  return problems;
}

/// Parley rewrites such a schema, but a host that passes it on as it is loses the whole request.
void note_model_refusals(const Tool& tool, FindingList& findings) {
  std::vector<std::string> refusals;
  for (const ModelApi api : {ModelApi::openai, ModelApi::anthropic, ModelApi::gemini})
    if (const std::vector<Violation> reasons = schema_refusals(api, tool.input_schema); !reasons.empty())
      refusals.push_back(concat(describe(api), " would refuse it: ", violations_text(reasons)));
  if (!refusals.empty())
    findings.add(Severity::note, "model_api", member_path("tools", tool.name),
                 concat("the inputSchema of tool ", in_quotes(tool.name), " needs rewriting. ", join(refusals, ". ")));
}

}  // namespace

void inspect_tool(const Tool& tool, Revision revision, FindingList& findings) {
  const std::string path = member_path("tools", tool.name);
  const auto inspect = [&](std::string_view flow, const Json& schema, bool must_be_object) {
    const std::vector<Violation> problems = tool_schema_problems(schema, must_be_object, revision);
    if (problems.empty()) return true;
    findings.add(Severity::error, "invalid_schema", concat(path, ".", flow),
                 concat("the ", flow, "Schema of tool ", in_quotes(tool.name), ": ", violations_text(problems)));
    return false;
  };
  if (inspect("input", tool.input_schema, true)) note_model_refusals(tool, findings);
  if (tool.output_schema) inspect("output", *tool.output_schema, !is_modern(revision));
}

void inspect_results(const Recording& session, Revision revision, FindingList& findings) {
  Json last_call;
  for (auto [request, reply] : session.requests()) {
    // A task's result is that of the call which started it.
    if (request["method"] == "tools/call") last_call = request;
    if (request["method"] == "tasks/result") request = last_call;
    if (!reply.contains("result")) continue;
    const std::string_view method = request["method"].string_or({});
    const auto violations = result_violations(revision, method, reply["result"]);
    if (violations.empty()) continue;
    // SDKs send a newer kind of content to an older client as it is, so only such a client is affected.
    const bool only_too_new =
        !is_modern(revision) && result_violations(latest_legacy_revision, method, reply["result"]).empty();
    findings.add_wrong_shape(
        only_too_new ? Severity::warning : Severity::error, subject_of(method, request["params"]),
        concat("the result of ", method, " is not valid in ", to_string(revision), ": ", violations_text(violations)));
  }
}

}  // namespace parley::internal::contract
