#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"
#include "cli/run_file.hpp"

namespace parley::cli {
namespace {

StepOutcome perform(const Client& client, const Step& step, bool checked) {
  CallOptions options = call_options();
  options.timeout = options.idle_timeout = step.timeout;
  options.bypass_cache = true;
  if (step.verb == Step::Verb::call) {
    options.check_arguments = options.check_result = checked;
    const ToolResult result = client.tools().call(step.subject, step.arguments, options);
    return {to_json(result), result.text()};
  }
  if (step.verb == Step::Verb::read) {
    const ReadResult result = client.resources().read(step.subject, options);
    return {to_json(result), result.text()};
  }
  if (step.verb == Step::Verb::prompt) {
    const PromptResult result = client.prompts().get(step.subject, step.arguments, options);
    ToolResult blocks;
    for (const PromptMessage& message : result.messages) blocks.content.push_back(message.content);
    return {to_json(result), blocks.text()};
  }
  if (step.verb == Step::Verb::require) client.require({step.subject});
  const Json result = step.verb == Step::Verb::require
                          ? client.capabilities().get(step.subject)
                          : client.request(step.subject, step.arguments, {.call = options});
  return {result, result.dump()};
}

void print_step(const Step& step, const StepOutcome& outcome, const std::vector<std::string>& unmet, bool json) {
  const std::string name = secrets().redact(step.name);
  if (json) {
    const bool exact = unmet.empty();  // A failed step is a report, which CI logs keep.
    const Json given = outcome.error.value_or(outcome.result);
    print_json({{"name", name},
                {"passed", unmet.empty()},
                {"failures", secrets().redact_json(Json::array(unmet))},
                {outcome.error ? "error" : "result", exact ? given : secrets().redact_json(given)}},
               true);
    return;
  }
  print({unmet.empty() ? Span("ok    ", Style::green) : Span("FAIL  ", Style::red), one_line(name)});
  for (const std::string& sentence : unmet) print({"      ", one_line(secrets().redact(sentence))});
  if (!unmet.empty() && !outcome.error_details.empty()) tell({outcome.error_details});
}

}  // namespace

Exit run_command(const Invocation& given, Target& target) {
  const std::string text = read_input(given.operands.front());
  const std::vector<Step> steps = reading(given.operands.front(), [&] { return parse_run_file(text); });
  const Client& client = target.connect();

  std::vector<ReportCase> cases;
  std::size_t failed = 0;
  Exit exit = Exit::failed;
  for (const Step& step : steps) {
    const auto start = std::chrono::steady_clock::now();
    StepOutcome outcome;
    try {
      outcome = perform(client, step, !given.no_check);
    } catch (const Error& error) {
      if (interrupting_signal() != 0) throw;
      if (error.kind() == ErrorKind::connection && !step.expect.contains("error")) exit = Exit::connection;
      outcome.error = current_error_json();
      if (const std::string whole = error_report(*outcome.error); (*outcome.error)["message"] != Json(whole))
        outcome.error_details = whole;
    }
    ReportCase& report = cases.emplace_back(ReportCase{step.name});
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const std::vector<std::string> unmet = unmet_expectations(step.expect, outcome);
    for (const std::string& sentence : unmet) report.failure.append(sentence).append("\n");
    if (!unmet.empty()) {
      report.failure += outcome.error_details;
      ++failed;
    }
    print_step(step, outcome, unmet, given.json);
  }
  write_junit(given, cases);
  if (!given.json)
    print({"\n" + counted(steps.size(), "step") + ": " + std::to_string(steps.size() - failed) + " passed, " +
           std::to_string(failed) + " failed."});
  return failed == 0 ? Exit::success : exit;
}

}  // namespace parley::cli
