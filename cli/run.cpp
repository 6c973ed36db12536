// The command that runs a scenario, once or as a load.
#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/advice.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"
#include "parley/scenario.hpp"

namespace parley::cli {
namespace {

using StepStatus = StepReport::Status;

/// For a person: what there is to a failure besides its sentences.
std::string failure_details(const StepReport& step) {
  std::string details = step.attempts > 1 ? "That was the last of " + counted(step.attempts, "attempt") + ".\n" : "";
  if (step.error) {
    const std::string whole = error_report(Json(*step.error).erase("stderr"));
    const std::string message = with_command_line_advice((*step.error)["message"].as_string(), *step.error);
    if (whole != message) details += (whole.starts_with(message) ? whole.substr(message.size() + 1) : whole) + '\n';
  }
  return step.stderr_text.empty() ? details : details + "Its stderr during the step:\n" + step.stderr_text;
}

void print_step(const StepReport& step) {
  const std::array<Span, 3> labels{{{"ok    ", Style::green}, {"FAIL  ", Style::red}, {"skip  ", Style::yellow}}};
  print({labels.at(static_cast<std::size_t>(step.status)),
         one_line(step.name),
         {step.skipped_because.empty() ? "" : " (" + one_line(step.skipped_because) + ')', Style::dim}});
  if (step.status != StepStatus::failed) return;
  for (const std::string& sentence : step.failures)
    print({"      ", one_line(with_command_line_advice(sentence, step.error.value_or(nullptr)))});
  if (const std::string details = failure_details(step); !details.empty()) tell({details});
}

ReportCase step_case(const StepReport& step) {
  ReportCase report{.name = step.name, .skipped = step.skipped_because, .seconds = step.seconds};
  for (const std::string& sentence : step.failures) report.failure.append(sentence).append("\n");
  if (step.status == StepStatus::failed) report.failure += failure_details(step);
  return report;
}

Exit run_once(const Invocation& given, const Endpoint& endpoint, const Scenario& scenario, RunOptions options) {
  options.on_progress = show_progress;
  options.on_step = print_step;
  if (given.json) options.on_step = [](const StepReport& step) { print_json(step.json(), true); };
  const RunReport report = run(endpoint, scenario, options);

  std::vector<ReportCase> cases;
  std::ranges::transform(report.steps, std::back_inserter(cases), step_case);
  write_junit(given, cases);
  if (!given.json) {
    const auto count = [&](StepStatus status) { return std::to_string(report.count(status)); };
    print({"\n" + counted(report.steps.size(), "step") + ": " + count(StepStatus::passed) + " passed, " +
               count(StepStatus::failed) + " failed",
           report.count(StepStatus::skipped) == 0 ? "." : ", " + count(StepStatus::skipped) + " skipped."});
  }
  if (report.passed()) return Exit::success;
  return std::ranges::any_of(report.steps, &StepReport::lost_server) ? Exit::connection : Exit::failed;
}

std::string with_decimals(double value, int decimals) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, value);
  return text.data();
}

void print_load(const LoadReport& report) {
  std::vector<Row> rows(1);
  for (const char* heading : {"STEP", "PASSED", "FAILED", "SKIPPED", "P50 MS", "P95 MS", "P99 MS", "MAX MS"})
    rows.front().emplace_back(heading, Style::dim);
  for (const StepLoad& step : report.steps) {
    Row& row = rows.emplace_back(Row{step.name,
                                     std::to_string(step.passed),
                                     {std::to_string(step.failed), step.failed == 0 ? Style::plain : Style::red},
                                     std::to_string(step.skipped)});
    for (const double percent : {50, 95, 99, 100})
      row.emplace_back(step.seconds.empty() ? "-" : with_decimals(step.percentile(percent) * 1000, 2));
  }
  print_table({}, rows, false);
  print({"\n" + with_decimals(report.rate(), 1) + " steps a second, for " + with_decimals(report.seconds, 2) + " s."});
  for (const StepLoad& step : report.steps)
    if (step.first_failure) print_step(*step.first_failure);
  for (const std::string& breach : report.breaches) print({{"FAIL  ", Style::red}, one_line(breach)});
}

/// Only the thresholds decide, since they may allow some steps to fail.
std::vector<ReportCase> load_cases(const LoadReport& report) {
  std::vector<ReportCase> cases{
      {.name = "thresholds", .output = report.json().dump({.indent = 2}), .seconds = report.seconds}};
  for (const std::string& breach : report.breaches) cases.front().failure.append(breach).append("\n");
  return cases;
}

Exit run_as_load(const Invocation& given, const Endpoint& endpoint, const Scenario& scenario,
                 const RunOptions& options) {
  LoadOptions load{.concurrency = given.concurrency.value_or(1)};
  load.repeat = given.repeat.value_or(load.concurrency);
  std::ranges::transform(given.thresholds, std::back_inserter(load.thresholds), Threshold::parse);
  const LoadReport report = load_test(endpoint, scenario, load, options);
  write_junit(given, load_cases(report));
  if (given.json) {
    print_json(report.json());
  } else {
    print_load(report);
  }
  if (report.passed()) return Exit::success;
  const auto lost = [](const StepLoad& step) { return step.first_failure && step.first_failure->lost_server(); };
  return std::ranges::any_of(report.steps, lost) ? Exit::connection : Exit::failed;
}

}  // namespace

Exit run_command(const Invocation& given, Target& target) {
  const std::string text = read_input(given.operands.front());
  const Scenario scenario = reading(given.operands.front(), [&] { return Scenario::parse(text); });
  const bool as_load = given.repeat || given.concurrency || !given.thresholds.empty();
  RunOptions options{.client = target.client_options(!as_load), .check = !given.no_check, .stop = interruption()};
  options.on_connected = [&](const Client& client) {
    target.note_connected();
    target.show_log(client);
  };
  return as_load ? run_as_load(given, target.endpoint(), scenario, options)
                 : run_once(given, target.endpoint(), scenario, options);
}

}  // namespace parley::cli
