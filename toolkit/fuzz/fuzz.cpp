// The course of a run: which tools, and how its time is shared.
#include "parley/fuzz.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "parley/user_input.hpp"
#include "toolkit/fuzz/search.hpp"

namespace parley {
namespace internal::fuzz {
namespace {

/// Ten tools end within a minute, with room for the call and the restart that are under way when time is up.
constexpr Duration time_per_tool = std::chrono::seconds(5);
constexpr Duration least_time_limit = 10 * time_per_tool;

std::vector<FuzzedTool> chosen_tools(const std::vector<Tool>& tools, const std::vector<std::string>& named) {
  std::vector<std::string> known;
  std::vector<FuzzedTool> tallies;
  for (const Tool& tool : tools) {
    known.push_back(tool.name);
    FuzzedTool& tally = tallies.emplace_back(FuzzedTool{tool.name});
    if (named.empty() && !(tool.annotations && tool.annotations->read_only == true))
      tally.skipped_because = "it does not declare itself read-only";
    if (!named.empty() && std::ranges::count(named, tool.name) == 0) tally.skipped_because = "it was not named";
  }
  for (const std::string& name : named)
    if (std::ranges::count(known, name) == 0)
      throw UsageError(concat("the server has no tool ", in_quotes(name), ".", suggestion(name, known)));
  return tallies;
}

FuzzFinding finding_of(const Lead& lead, const Secrets& secrets) {
  // A schema's default can be a secret that the server was given.
  Trial trial = lead.trial;
  for (Json& input : trial.inputs) input = secrets.redact_json(input);
  for (FuzzCall& call : trial.before) call.arguments = secrets.redact_json(call.arguments);
  return {.tool = trial.tool,
          .kind = lead.outcome.failure->kind,
          .message = lead.outcome.failure->message,
          .arguments = trial.inputs.front(),
          .at_once = {trial.inputs.begin() + 1, trial.inputs.end()},
          .before = trial.before,
          .stderr_text = lead.outcome.stderr_text,
          .reproduced = lead.reproduced,
          .timeout = trial.timeout};
}

class FuzzRun {
 public:
  FuzzRun(const Endpoint& endpoint, const FuzzOptions& options)
      : options_(options),
        secrets_(endpoint.secrets),
        server_(endpoint, options),
        tallies_(chosen_tools(server_.tools(), options.tools)) {}

  FuzzReport run() {
    const auto chosen = static_cast<std::size_t>(std::ranges::count(tallies_, "", &FuzzedTool::skipped_because));
    if (tallies_.empty()) throw UsageError("the server has no tools");
    if (chosen == 0)
      throw UsageError("no tool declares itself read-only. Name the tools that may be called with any arguments");
    const Duration limit =
        options_.time_limit.value_or(std::max(least_time_limit, time_per_tool * static_cast<int>(chosen)));
    try {
      // A quarter is kept for shrinking, which also gets whatever the search leaves.
      search_all(chosen, start_ + limit * 3 / 4);
      shrink_all(start_ + limit);
    } catch (const ServerGone&) {
      if (leads_.empty()) throw ConnectionError("the server could not be restarted");
      for (FuzzedTool& tally : tallies_)
        if (tally.calls == 0 && tally.skipped_because.empty())
          tally.skipped_because = "the server could not be restarted";
    }
    if (std::ranges::all_of(tallies_, [](const FuzzedTool& tally) { return tally.calls == 0; }))
      throw UsageError("no tool could be called: no arguments were found that fit their schemas");
    FuzzReport report{.seed = options_.seed, .tools = tallies_};
    for (const Lead& lead : leads_)
      if (lead.outcome.failure) report.findings.push_back(finding_of(lead, secrets_));
    return report;
  }

 private:
  /// An equal share of the time that is left, so that what one turn leaves goes to the later ones.
  static TimePoint end_of_turn(TimePoint deadline, std::size_t turns_left) {
    const TimePoint now = Clock::now();
    return now + (deadline - now) / static_cast<int>(turns_left);
  }

  void announce(std::size_t done, std::size_t total, std::string message) const {
    if (options_.on_progress)
      options_.on_progress({static_cast<double>(done), static_cast<double>(total), std::move(message)});
  }

  void search_all(std::size_t chosen, TimePoint deadline) {
    std::size_t done = 0;
    for (std::size_t index = 0; index < tallies_.size(); ++index) {
      FuzzedTool& tally = tallies_[index];
      if (!tally.skipped_because.empty()) continue;
      announce(done, chosen, tally.name);
      server_.make_ready();
      search(server_, server_.tools()[index], options_, end_of_turn(deadline, chosen - done), tally, leads_);
      ++done;
    }
  }

  void shrink_all(TimePoint deadline) {
    // Those that need no restart come first, since they are quick. Hangs come last in a run file too, where nothing
    // restarts the server after one.
    const auto cost = [](const Lead& lead) {
      const FuzzFault kind = lead.outcome.failure->kind;
      if (kind == FuzzFault::hang) return 2;
      return kind == FuzzFault::crash ? 1 : 0;
    };
    std::ranges::stable_sort(leads_, {}, cost);
    server_.discard();
    for (std::size_t index = 0; index < leads_.size() && Clock::now() < deadline; ++index) {
      Lead& lead = leads_[index];
      announce(index, leads_.size(), "shrinking a finding in " + lead.trial.tool);
      if (cost(lead) > 0) server_.discard();
      shrink(server_, lead, end_of_turn(deadline, leads_.size() - index));
      // One slow answer is more likely a busy machine than a bug. A race may fairly fail to come again.
      if (cost(lead) == 2 && !lead.reproduced && lead.trial.inputs.size() == 1) lead.outcome.failure.reset();
    }
  }

  const FuzzOptions& options_;
  Secrets secrets_;
  const TimePoint start_ = Clock::now();
  ServerUnderTest server_;
  std::vector<FuzzedTool> tallies_;
  std::vector<Lead> leads_;
};

}  // namespace
}  // namespace internal::fuzz

FuzzReport fuzz(const Endpoint& endpoint, const FuzzOptions& options) {
  return internal::fuzz::FuzzRun(endpoint, options).run();
}

}  // namespace parley
