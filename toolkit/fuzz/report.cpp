// A report as JSON, and as a run file.
#include "client/base/text.hpp"
#include "parley/fuzz.hpp"
#include "toolkit/fuzz/verdicts.hpp"

namespace parley {
namespace {

Json fuzz_step(const FuzzCall& call, const FuzzFinding& finding) {
  Json step = {{"call", Scenario::literal(call.tool)},
               {"arguments", Scenario::literal(call.arguments)},
               {"timeout", std::to_string(finding.timeout.count()) + "ms"},
               {"expect", internal::fuzz::expectation_against(finding.kind)}};
  // A step's result is checked only if its arguments are, and an invalid result always has valid ones.
  return finding.kind == FuzzFault::invalid_result ? step : step.set("check", false);
}

Json failing_step(const FuzzFinding& finding) {
  Json calls = Json::array({fuzz_step({finding.tool, finding.arguments}, finding)});
  for (const Json& arguments : finding.at_once) calls.push_back(fuzz_step({finding.tool, arguments}, finding));
  Json step = {{"name", internal::concat(finding.tool, ": ", to_json(finding.kind).as_string())}};
  if (calls.size() > 1) return step.set("together", calls);
  for (const auto& [key, value] : calls[0].members()) step.set(key, value);
  return step;
}

}  // namespace

Json FuzzReport::json() const {
  Json found = Json::array();
  for (const FuzzFinding& finding : findings) {
    Json entry = {{"tool", finding.tool},
                  {"kind", to_json(finding.kind)},
                  {"message", finding.message},
                  {"arguments", finding.arguments},
                  {"reproduced", finding.reproduced}};
    if (!finding.at_once.empty()) entry.set("atOnce", Json::array(finding.at_once));
    if (!finding.before.empty()) entry.set("before", to_json(finding.before));
    if (!finding.stderr_text.empty()) entry.set("stderr", finding.stderr_text);
    found.push_back(entry);
  }
  Json tallies = Json::array();
  for (const FuzzedTool& tool : tools) {
    Json entry = {{"name", tool.name}, {"calls", tool.calls}, {"successes", tool.successes}};
    if (!tool.skipped_because.empty()) entry.set("skipped", tool.skipped_because);
    if (tool.cut_short) entry.set("cutShort", true);
    tallies.push_back(entry);
  }
  return {{"passed", passed()}, {"seed", seed}, {"findings", found}, {"tools", tallies}};
}

Scenario FuzzReport::scenario() const {
  if (findings.empty()) throw UsageError("there are no findings to make a run file of");
  // A call that only prepares the server may end in any way that leaves it running.
  const Json any_answer = internal::fuzz::expectation_against(FuzzFault::crash);
  Json steps = Json::array();
  for (const FuzzFinding& finding : findings) {
    for (const FuzzCall& call : finding.before)
      steps.push_back(fuzz_step(call, finding).set("check", false).set("expect", any_answer));
    steps.push_back(failing_step(finding));
  }
  return Scenario({{"parleyRun", 2}, {"onCrash", "restart"}, {"steps", steps}});
}

}  // namespace parley
