// The commands that hold a server to its contract.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"
#include "cli/values.hpp"
#include "parley/check.hpp"
#include "parley/diff.hpp"
#include "parley/files.hpp"

namespace parley::cli {
namespace {

/// A snapshot is committed and quoted in reports, so it must not hold a key that the server put in a URI or a
/// description.
Snapshot without_secrets(const Snapshot& contract) {
  const Json exact = contract.json();
  const Json clean = secrets().redact_json(exact);
  return clean == exact ? contract : Snapshot::parse(clean.dump());
}

/// The server as the client that took `before` would see it now.
Snapshot live_snapshot(const Snapshot& before, const Invocation& given, Target& target) {
  ClientOptions options = target.client_options(false);
  if (given.declare.empty()) options.handlers = declining_handlers(before.client_capabilities);
  const Snapshot now = snapshot(target.connect(options), request_options());
  if (now.revision <= before.revision || given.revision || given.exact) return now;
  // A newer revision harms nobody while the old one is still spoken.
  options.revision = before.revision;
  try {
    return snapshot(target.connect(options), request_options());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) throw;
    return now;
  }
}

void print_changes(const Diff& found) {
  const std::array<Span, 3> labels{{{"safe", Style::green}, {"needs review", Style::yellow}, {"breaking", Style::red}}};
  std::array<std::size_t, 3> counts{};
  std::vector<Row> rows;
  for (const auto& [impact, path, message] : found.changes) {
    ++counts.at(static_cast<std::size_t>(impact));
    rows.push_back({labels.at(static_cast<std::size_t>(impact)), {path, Style::bold}, message});
  }
  if (rows.empty()) {
    print({"No changes."});
    return;
  }
  print_table({}, rows, false);
  print({"\n" + counted(rows.size(), "change") + ": " + std::to_string(counts[2]) + " breaking, " +
         std::to_string(counts[1]) + " to review, " + std::to_string(counts[0]) + " safe."});
}

std::string run_name(const CheckRun& run) {
  return std::string(to_string(run.revision)) +
         (run.declares_everything ? ", declaring everything" : ", declaring nothing");
}

Span matrix_cell(const CheckRun& run) {
  if (run.refusal) return {"not accepted", Style::dim};
  const std::string offer = " (" + counted(run.tools, "tool") + ")";
  if (run.findings.empty()) return {"ok" + offer, Style::green};
  return {counted(run.findings.size(), "finding") + offer, Style::red};
}

void print_report(const CheckReport& report) {
  std::vector<Row> matrix{
      {{"REVISION", Style::dim}, {"DECLARING NOTHING", Style::dim}, {"DECLARING EVERYTHING", Style::dim}}};
  for (const CheckRun& run : report.runs) {
    if (!run.declares_everything) matrix.push_back({std::string(to_string(run.revision))});
    matrix.back().push_back(matrix_cell(run));
  }
  print_table({}, matrix, false);
  const auto accepted = std::ranges::count_if(report.runs, [](const CheckRun& run) { return !run.refusal; });
  const std::vector<Finding> findings = report.findings();
  const auto order = [](const Finding& finding) { return std::tie(finding.rule, finding.message); };
  for (const Finding& finding : findings) {
    std::string where;
    std::ptrdiff_t runs = 0;
    for (const CheckRun& run : report.runs)
      if (std::ranges::binary_search(run.findings, order(finding), {}, order))
        where += (runs++ == 0 ? "" : "; ") + run_name(run);
    print({&finding == findings.data() ? "\n" : "", {finding.rule, Style::red}, ": ", one_line(finding.message)});
    if (runs != accepted) print({{"  only on " + where, Style::dim}});
  }
  print({"\n", findings.empty() ? "No findings." : counted(findings.size(), "finding") + "."});
}

}  // namespace

Snapshot load_contract(const std::string& path) {
  const std::string text = read_input(path);
  return reading(path, [&] { return Snapshot::parse(text); });
}

Snapshot server_contract(Target& target) {
  return without_secrets(snapshot(target.connect(target.client_options(false)), request_options()));
}

Exit snapshot_command(const Invocation& given, Target& target) {
  const Snapshot contract = server_contract(target);
  if (!given.save.empty()) replace_file(given.save, printable(contract.dump()));
  if (given.save.empty() || given.json) print({contract.dump()});
  return Exit::success;
}

Exit diff_command(const Invocation& given, Target& target) {
  const bool two_files = given.operands.size() == 2;
  if (two_files == (given.targets() != 0)) throw UsageError("diff compares OLD.json with either NEW.json or a server");
  const Snapshot before = load_contract(given.operands.front());
  const Snapshot after = two_files ? load_contract(given.operands.back()) : live_snapshot(before, given, target);
  const Diff found = diff(without_secrets(before), without_secrets(after));
  const bool passed = given.exact ? found.changes.empty() : found.compatible();

  std::vector<ReportCase> cases;
  for (const auto& [impact, path, message] : found.changes) {
    ReportCase& each = cases.emplace_back(ReportCase{(path + ": ").append(message)});
    std::string& text = impact == Impact::safe && !given.exact ? each.output : each.failure;
    text = from_json<std::string>(to_json(impact)) + ": " + message;
  }
  write_junit(given, cases.empty() ? std::vector<ReportCase>{{"no changes"}} : cases);
  if (given.json) {
    print_json({{"passed", passed}, {"changes", to_json(found.changes)}});
  } else {
    print_changes(found);
  }
  return passed ? Exit::success : Exit::failed;
}

Exit check_command(const Invocation& given, Target& target) {
  CheckOptions options{.revision = given.revision, .client = target.client_options(false)};
  options.timeout = given.timeout.value_or(options.timeout);
  for (const std::string& word : given.calls) {
    const std::size_t equals = word.find('=');
    options.calls.push_back({word.substr(0, equals)});
    if (equals != std::string::npos)
      options.calls.back().arguments = reading("--call", [&] { return parse_object(word.substr(equals + 1)); });
  }
  const Endpoint& endpoint = target.endpoint();
  options.stop = interruption();
  const CheckReport report = check(endpoint, options);
  target.note_connected();

  std::vector<ReportCase> cases;
  for (const CheckRun& run : report.runs) {
    ReportCase& each = cases.emplace_back(ReportCase{.name = run_name(run), .skipped = run.refusal.value_or("")});
    for (const auto& [rule, message] : run.findings)
      each.failure.append(rule).append(": ").append(message).append("\n");
  }
  write_junit(given, cases);
  if (given.json) {
    print_json(report.json());
  } else {
    print_report(report);
  }
  return report.passed() ? Exit::success : Exit::failed;
}

}  // namespace parley::cli
