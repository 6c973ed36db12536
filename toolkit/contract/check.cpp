#include "parley/check.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/snapshot.hpp"
#include "toolkit/contract/audit.hpp"
#include "toolkit/contract/waivers.hpp"

namespace parley {
namespace internal::contract {
namespace {

/// The same endpoint, with exact copies of its messages kept in `session`. Findings are redacted later.
Endpoint with_messages_kept(const Endpoint& endpoint, const Recording& session) {
  Endpoint exact = endpoint;
  exact.secrets = Secrets();
  exact = record(exact, session, {.detect_secrets = false});
  exact.secrets = endpoint.secrets;
  return exact;
}

class Check {
 public:
  Check(const Endpoint& endpoint, const CheckOptions& options)
      : endpoint_(endpoint), options_(options), progress_{options.calls} {}

  CheckReport run() {
    const CheckRun first = audit_connection(options_.revision, false);
    CheckReport report;
    for (auto each = all_revisions.rbegin(); each != all_revisions.rend(); ++each) {
      const Revision revision = *each;
      if (options_.revision && revision != options_.revision) continue;
      CheckRun plain = first;
      if (revision > first.revision) plain = {.revision = revision, .refusal = "negotiation chose an older revision"};
      if (revision < first.revision) plain = audit_or_refusal(revision, false);
      report.runs.push_back(plain);
      report.runs.push_back(plain.refusal ? CheckRun{revision, true, plain.refusal} : audit_or_refusal(revision, true));
    }
    return report;
  }

 private:
  /// With no revision it takes the one that negotiation gives.
  CheckRun audit_connection(std::optional<Revision> revision, bool declares_everything) {
    const auto findings = std::make_shared<FindingList>(endpoint_.secrets);
    ClientOptions settings = options_.client;
    settings.revision = revision;
    settings.strict = false;
    settings.assume.clear();
    settings.handlers = declining_handlers(declares_everything ? every_client_capability() : Json());
    settings.on_diagnostic = [findings](const Diagnostic& diagnostic) { findings->add(diagnostic); };

    const Recording session;
    const Client client = connect_async(with_messages_kept(endpoint_, session), std::move(settings)).get(options_.stop);
    CheckRun run{.revision = client.revision(), .declares_everything = declares_everything};
    // First, because the audit ends with a request that some servers die of.
    if (options_.audit_more)
      for (const Finding& finding : options_.audit_more(client, options_)) findings->add(finding);
    audit(client, options_, progress_, run, *findings);
    client.close();
    inspect_results(session, run.revision, *findings);
    run.capabilities = endpoint_.secrets.redact_json(run.capabilities);
    run.findings = findings->sorted();
    return run;
  }

  /// The same, for a server that has been seen to work: a failure to connect is its answer.
  CheckRun audit_or_refusal(Revision revision, bool declares_everything) {
    try {
      return audit_connection(revision, declares_everything);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::usage) throw;
      if (!declares_everything) return {.revision = revision, .refusal = error.what()};
      // A server may refuse a revision, but not just because the client can do more.
      FindingList findings;
      findings.add(Severity::error, "request_failed", "connect",
                   concat("a client that declares everything cannot connect: ", error.what()));
      return {.revision = revision, .declares_everything = true, .findings = findings.sorted()};
    }
  }

  const Endpoint& endpoint_;
  const CheckOptions& options_;
  CheckProgress progress_;
};

}  // namespace
}  // namespace internal::contract

CheckReport check(const Endpoint& endpoint, const CheckOptions& options) {
  return internal::contract::Check(endpoint, options).run();
}

CheckReport& CheckReport::accept(const std::vector<Waiver>& waivers) {
  internal::contract::WaiverIndex index(waivers);
  // Each run may word a finding differently, and a waiver quotes the words that were reported.
  std::map<std::string, std::string> reported;
  for (const Finding& finding : findings())
    if (!internal::contract::is_told_by_message(finding)) reported.emplace(finding.id, finding.message);
  for (CheckRun& run : runs) {
    for (Finding& finding : run.findings) {
      const auto known = reported.find(finding.id);
      const std::string& message = known == reported.end() ? finding.message : known->second;
      index.apply(finding.rule, message, finding.accepted);
      index.apply(finding.id, message, finding.accepted);
    }
  }
  for (Waiver& unused : index.unused()) stale_waivers.push_back(std::move(unused));
  return *this;
}

std::vector<Finding> CheckReport::findings() const {
  internal::contract::FindingList all;
  for (const CheckRun& run : runs)
    for (const Finding& finding : run.findings) all.add(finding);
  return all.sorted();
}

bool CheckReport::passed(Severity failing) const {
  return std::ranges::all_of(findings(),
                             [&](const Finding& finding) { return finding.accepted || finding.severity < failing; });
}

Json CheckReport::json() const {
  Json cells = Json::array();
  for (const CheckRun& run : runs) {
    Json cell = {{"revision", to_string(run.revision)},
                 {"client", run.declares_everything ? "everything" : "nothing"},
                 {"accepted", !run.refusal}};
    if (run.refusal) {
      cell.set("refusal", *run.refusal);
    } else {
      cell.set("capabilities", run.capabilities).set("tools", run.tools).set("resources", run.resources);
      cell.set("prompts", run.prompts).set("findings", to_json(run.findings));
    }
    cells.push_back(cell);
  }
  return {{"passed", passed()},
          {"findings", to_json(findings())},
          {"staleWaivers", to_json(stale_waivers)},
          {"runs", cells}};
}

}  // namespace parley
