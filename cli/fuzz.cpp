// The command that looks for bugs in a server's tools.
#include "parley/fuzz.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/junit.hpp"

namespace parley::cli {
namespace {

/// Arguments may be huge, and the run file has them whole.
constexpr std::size_t shown_argument_columns = 200;

std::string finding_text(const FuzzFinding& finding) {
  std::string text = from_json<std::string>(to_json(finding.kind)) + ": " + one_line(finding.message) + "\n      with ";
  const std::string arguments = finding.arguments.dump();
  text += one_line(arguments, shown_argument_columns);
  if (arguments.size() > shown_argument_columns) text += " (" + counted(arguments.size(), "byte") + ")";
  if (!finding.at_once.empty()) text += ", among " + counted(finding.at_once.size() + 1, "call") + " at once";
  if (!finding.before.empty()) text += ", after " + counted(finding.before.size(), "other call");
  return finding.reproduced ? text : text + " (seen only once)";
}

std::string tally_text(const FuzzedTool& tool) {
  if (!tool.skipped_because.empty()) return tool.skipped_because;
  return counted(tool.calls, "call") + (tool.successes == 0 ? ", and none succeeded" : "") +
         (tool.cut_short ? ", cut short" : "");
}

std::vector<ReportCase> fuzz_cases(const FuzzReport& report) {
  std::vector<ReportCase> cases;
  for (const FuzzedTool& tool : report.tools) {
    ReportCase& each = cases.emplace_back(ReportCase{.name = tool.name, .skipped = tool.skipped_because});
    for (const FuzzFinding& finding : report.findings) {
      if (finding.tool != tool.name) continue;
      each.failure.append("      ").append(finding_text(finding)).append("\n");
      each.output += finding.stderr_text;
    }
  }
  return cases;
}

void print_fuzz_report(const FuzzReport& report, const Invocation& given) {
  const std::vector<ReportCase> cases = fuzz_cases(report);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const ReportCase& each = cases[index];
    if (!each.skipped.empty() && !given.operands.empty() && std::ranges::count(given.operands, each.name) == 0)
      continue;
    Span label = each.failure.empty() ? Span("ok    ", Style::green) : Span("FAIL  ", Style::red);
    if (!each.skipped.empty()) label = {"skip  ", Style::yellow};
    print({label, one_line(each.name), {" (" + tally_text(report.tools[index]) + ')', Style::dim}});
    if (!each.failure.empty()) print({each.failure});
  }
  const std::string seed = " with seed " + std::to_string(report.seed) + '.';
  if (report.passed()) {
    print({"\nNo findings" + seed});
  } else {
    print({"\n" + counted(report.findings.size(), "finding") + seed,
           given.save.empty() ? " --save FILE keeps them as a run file."
                              : " parley run " + one_line(given.save) + " replays them, with the server's stderr."});
  }
}

}  // namespace

Exit fuzz_command(const Invocation& given, Target& target) {
  FuzzOptions options{.tools = given.operands, .time_limit = given.time_limit, .client = target.client_options(false)};
  options.seed = given.seed.value_or(options.seed);
  options.timeout = given.timeout.value_or(options.timeout);
  // Here --timeout says what a hang is, and a server may take longer than that to start.
  const ClientOptions usual;
  options.client.connect_timeout = std::max(options.client.connect_timeout, usual.connect_timeout);
  options.client.timeout = std::max(options.client.timeout, usual.timeout);
  options.client.idle_timeout = std::max(options.client.idle_timeout, usual.idle_timeout);
  // A warning for each of thousands of calls would bury the report.
  options.client.on_diagnostic = nullptr;
  options.on_progress = show_progress;
  const Endpoint& endpoint = target.endpoint();
  options.stop = interruption();
  const FuzzReport report = fuzz(endpoint, options);
  target.note_connected();
  clear_progress();

  if (!given.save.empty() && !report.passed()) report.scenario().save(given.save);
  write_junit(given, fuzz_cases(report));
  if (given.json) {
    print_json(report.json());
  } else {
    print_fuzz_report(report, given);
  }
  return report.passed() ? Exit::success : Exit::failed;
}

}  // namespace parley::cli
