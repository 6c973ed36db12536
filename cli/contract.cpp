// The commands that hold a server to its contract.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"
#include "cli/values.hpp"
#include "parley/check_extensions.hpp"
#include "parley/diff.hpp"
#include "parley/files.hpp"

namespace parley::cli {
namespace {

/// The server as this client sees it. Older revisions each take a connection, so they are tried only if the server's is
/// newer than `known`.
Snapshot live_snapshot(const Invocation& given, Target& target, const ClientOptions& options, Revision known) {
  const Client& client = target.connect(options);
  Snapshot contract = snapshot(client, request_options());
  if (given.revision || contract.revision <= known) return contract;
  client.close();
  ClientOptions quiet = options;
  quiet.on_diagnostic = nullptr;
  contract.oldest_revision = find_oldest_revision(target.endpoint(), contract.revision, quiet, interruption());
  return contract;
}

/// Those of `--accept-file` and `--accept`. An id has `=` only between quotes, so the first outside them starts a
/// reason.
std::vector<Waiver> given_waivers(const Invocation& given, std::vector<Waiver> Waivers::*kind) {
  std::vector<Waiver> waivers;
  if (!given.accept_file.empty()) waivers = Waivers::load(given.accept_file).*kind;
  for (const std::string& word : given.accept) {
    std::size_t end = 0;
    for (bool quoted = false; end < word.size() && (quoted || word[end] != '='); ++end) {
      if (word[end] == '"') quoted = !quoted;
      if (word[end] == '\\') ++end;
    }
    waivers.push_back(
        {word.substr(0, end), end + 1 < word.size() ? word.substr(end + 1) : "given on the command line"});
  }
  return waivers;
}

void report_stale(const std::vector<Waiver>& waivers, const std::string& noun, std::vector<ReportCase>& cases) {
  for (const Waiver& waiver : waivers) {
    const std::string text = "the waiver for " + waiver.id + " is stale: it matches no " + noun;
    warn(text);
    cases.push_back({.name = "waiver for " + waiver.id, .skipped = text});
  }
}

/// A case that fails, is skipped with its waiver's reason, or passes with its text as output.
ReportCase report_case(std::string name, std::string text, bool fails, const std::optional<std::string>& accepted) {
  if (!fails) return {.name = std::move(name), .output = std::move(text)};
  if (accepted) return {.name = std::move(name), .skipped = "accepted: " + *accepted, .output = std::move(text)};
  return {.name = std::move(name), .failure = std::move(text)};
}

void print_changes(const Diff& found) {
  const std::array<Span, 4> labels{
      {{"safe", Style::green}, {"needs review", Style::yellow}, {"breaking", Style::red}, {"accepted", Style::dim}}};
  std::array<std::size_t, 4> counts{};
  std::vector<Row> rows;
  for (const Change& change : found.changes) {
    const std::size_t label = change.accepted ? labels.size() - 1 : static_cast<std::size_t>(change.impact);
    ++counts.at(label);
    rows.push_back({labels.at(label),
                    {change.path, Style::bold},
                    change.message + (change.accepted ? " (" + *change.accepted + ")" : "")});
  }
  if (rows.empty()) {
    print({"No changes."});
    return;
  }
  print_table({}, rows, false);
  print({"\n" + counted(rows.size(), "change") + ": " + std::to_string(counts[2]) + " breaking, " +
         std::to_string(counts[1]) + " to review, " +
         (counts[3] == 0 ? "" : std::to_string(counts[3]) + " accepted, ") + std::to_string(counts[0]) + " safe."});
}

std::string run_name(const CheckRun& run) {
  return std::string(to_string(run.revision)) +
         (run.declares_everything ? ", declaring everything" : ", declaring nothing");
}

std::size_t count_open(const std::vector<Finding>& findings, Severity severity) {
  return static_cast<std::size_t>(std::ranges::count_if(
      findings, [&](const Finding& each) { return each.severity == severity && !each.accepted; }));
}

Span matrix_cell(const CheckRun& run) {
  if (run.refusal) return {"not accepted", Style::dim};
  const std::string offer = " (" + counted(run.tools, "tool") + ")";
  const std::size_t errors = count_open(run.findings, Severity::error);
  if (errors == 0) return {"ok" + offer, Style::green};
  return {counted(errors, "error") + offer, Style::red};
}

void print_report(const CheckReport& report) {
  std::vector<Row> matrix{
      {{"REVISION", Style::dim}, {"DECLARING NOTHING", Style::dim}, {"DECLARING EVERYTHING", Style::dim}}};
  for (const CheckRun& run : report.runs) {
    if (!run.declares_everything) matrix.push_back({std::string(to_string(run.revision))});
    matrix.back().push_back(matrix_cell(run));
  }
  print_table({}, matrix, false);
  const std::vector<Finding> findings = report.findings();
  if (findings.empty()) {
    print({"\nNo findings."});
    return;
  }
  print({"\n"});
  const std::array<Span, 3> labels{{{"note", Style::dim}, {"warning", Style::yellow}, {"error", Style::red}}};
  std::size_t accepted = 0;
  for (const Finding& finding : findings) {
    const Span label =
        finding.accepted ? Span("accepted", Style::dim) : labels.at(static_cast<std::size_t>(finding.severity));
    print({label, " ", {one_line(finding.id), Style::bold}, "\n  ", one_line(finding.message)});
    if (!finding.accepted) continue;
    print({{"  " + one_line(*finding.accepted), Style::dim}});
    ++accepted;
  }
  print({"\n" + counted(findings.size(), "finding") + ": " + counted(count_open(findings, Severity::error), "error") +
         ", " + counted(count_open(findings, Severity::warning), "warning") + ", " +
         counted(count_open(findings, Severity::note), "note") +
         (accepted == 0 ? "." : ", " + std::to_string(accepted) + " accepted.")});
}

}  // namespace

Snapshot load_contract(const std::string& path) {
  const std::string text = read_input(path);
  return reading(path, [&] { return Snapshot::parse(text); });
}

Snapshot server_contract(Target& target) {
  return snapshot(target.connect(target.client_options(false)), request_options());
}

Exit snapshot_command(const Invocation& given, Target& target) {
  const Snapshot contract = live_snapshot(given, target, target.client_options(false), all_revisions.front());
  if (!given.save.empty()) replace_file(given.save, printable(contract.dump()));
  if (given.save.empty() || given.json) print({contract.dump()});
  return Exit::success;
}

Exit diff_command(const Invocation& given, Target& target) {
  const bool two_files = given.operands.size() == 2;
  if (two_files == (given.targets() != 0)) throw UsageError("diff compares OLD.json with either NEW.json or a server");
  const bool markdown = given.format == "markdown";
  if (!markdown && !given.format.empty() && given.format != "text")
    throw UsageError("--format takes text or markdown, not " + brief(given.format));
  if (markdown && given.json) throw UsageError("give only one of --json and --format markdown");
  const std::vector<Waiver> waivers = given_waivers(given, &Waivers::changes);
  const Snapshot before = load_contract(given.operands.front());
  const auto live = [&] {
    ClientOptions options = target.client_options(false);
    if (given.declare.empty()) options.handlers = declining_handlers(before.client_capabilities);
    return live_snapshot(given, target, options, before.revision);
  };
  const Snapshot after = two_files ? load_contract(given.operands.back()) : live();
  Diff found = diff(before.redacted(secrets()), after);
  found.accept(waivers);

  std::vector<ReportCase> cases;
  for (const Change& change : found.changes)
    cases.push_back(report_case(change.path + ": " + change.message,
                                from_json<std::string>(to_json(change.impact)) + ": " + change.message,
                                change.impact != Impact::safe || given.exact, change.accepted));
  const bool passed = std::ranges::all_of(cases, [](const ReportCase& each) { return each.failure.empty(); });
  if (cases.empty()) cases.push_back({"no changes"});
  report_stale(found.stale_waivers, "change", cases);
  write_junit(given, cases);
  if (given.json) {
    print_json(
        {{"passed", passed}, {"changes", to_json(found.changes)}, {"staleWaivers", to_json(found.stale_waivers)}});
  } else if (markdown) {
    print({found.markdown()});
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
  options.max_items = given.max_items.value_or(options.max_items);
  const std::vector<Waiver> waivers = given_waivers(given, &Waivers::findings);
  const Endpoint& endpoint = target.endpoint();
  options.stop = interruption();
  options.audit_more = check_extensions;
  CheckReport report = check(endpoint, options);
  report.accept(waivers);
  target.note_connected();

  const Severity failing = given.strict ? Severity::warning : Severity::error;
  std::vector<ReportCase> cases;
  for (const CheckRun& run : report.runs)
    cases.push_back({.name = "connects: " + run_name(run), .skipped = run.refusal.value_or("")});
  for (const Finding& finding : report.findings())
    cases.push_back(
        report_case(finding.id, finding.rule + ": " + finding.message, finding.severity >= failing, finding.accepted));
  report_stale(report.stale_waivers, "finding", cases);
  write_junit(given, cases);
  if (given.json) {
    print_json(report.json().set("passed", report.passed(failing)));
  } else {
    print_report(report);
  }
  return report.passed(failing) ? Exit::success : Exit::failed;
}

}  // namespace parley::cli
