#pragma once

#include <set>

#include "parley/recording.hpp"
#include "toolkit/contract/findings.hpp"

namespace parley::internal::contract {

/// What a check has yet to do, carried from each connection to the next.
struct CheckProgress {
  std::vector<TrialCall> calls_left{};
  /// The resources, templates and prompts that were tried, by kind and era: a server has separate code for each era.
  std::map<std::pair<std::string_view, bool>, std::set<std::string>> tried{};
};

/// Asks one connected server for everything harmless, declared or not, and holds the answers against what it declared.
void audit(const Client& client, const CheckOptions& options, CheckProgress& progress, CheckRun& run,
           FindingList& findings);

// inspection.cpp: what needs no request of its own.
void inspect_tool(const Tool& tool, Revision revision, FindingList& findings);
void inspect_results(const Recording& session, Revision revision, FindingList& findings);

}  // namespace parley::internal::contract
