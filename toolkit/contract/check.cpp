#include "parley/check.hpp"

#include <algorithm>
#include <set>

#include "parley/snapshot.hpp"
#include "toolkit/contract/audit.hpp"

namespace parley {
namespace internal::contract {
namespace {

/// Audits one connection. With no revision it takes the one that negotiation gives.
CheckRun check_once(const Endpoint& endpoint, const CheckOptions& options, std::optional<Revision> revision,
                    bool declares_everything) {
  const auto findings = std::make_shared<FindingList>(endpoint.secrets);
  ClientOptions settings = options.client;
  settings.revision = revision;
  settings.strict = false;
  settings.assume.clear();
  settings.handlers = declining_handlers(declares_everything ? every_client_capability() : Json());
  settings.on_diagnostic = [findings](const Diagnostic& diagnostic) { findings->add(diagnostic); };

  Call<Client> connecting = connect_async(endpoint, std::move(settings));
  const std::stop_callback cancel(options.stop, [connecting] { connecting.cancel(); });
  const Client client = connecting.get();
  CheckRun run{.revision = client.revision(), .declares_everything = declares_everything};
  audit(client, options, run, *findings);
  client.close();
  run.capabilities = endpoint.secrets.redact_json(run.capabilities);
  run.findings = findings->sorted();
  return run;
}

/// The same, for a server that has been seen to work: a failure to connect is its answer.
CheckRun check_or_refusal(const Endpoint& endpoint, const CheckOptions& options, Revision revision,
                          bool declares_everything) {
  try {
    return check_once(endpoint, options, revision, declares_everything);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled || error.kind() == ErrorKind::usage) throw;
    CheckRun run{.revision = revision, .declares_everything = declares_everything};
    // A server may refuse a revision, but not just because the client can do more.
    if (declares_everything) {
      run.findings = {
          {"request_failed", std::string("a client that declares everything cannot connect: ") + error.what()}};
    } else {
      run.refusal = error.what();
    }
    return run;
  }
}

}  // namespace
}  // namespace internal::contract

CheckReport check(const Endpoint& endpoint, const CheckOptions& options) {
  const CheckRun first = internal::contract::check_once(endpoint, options, options.revision, false);
  CheckReport report;
  for (auto each = all_revisions.rbegin(); each != all_revisions.rend(); ++each) {
    const Revision revision = *each;
    if (options.revision && revision != options.revision) continue;
    CheckRun plain = first;
    if (revision > first.revision) plain = {.revision = revision, .refusal = "negotiation chose an older revision"};
    if (revision < first.revision) plain = internal::contract::check_or_refusal(endpoint, options, revision, false);
    report.runs.push_back(plain);
    report.runs.push_back(plain.refusal ? CheckRun{revision, true, plain.refusal}
                                        : internal::contract::check_or_refusal(endpoint, options, revision, true));
  }
  return report;
}

std::vector<Finding> CheckReport::findings() const {
  internal::contract::FindingList all;
  for (const CheckRun& run : runs)
    for (const Finding& finding : run.findings) all.add(finding.rule, finding.message);
  return all.sorted();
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
  return {{"passed", passed()}, {"findings", to_json(findings())}, {"runs", cells}};
}

}  // namespace parley
