// The two stages of a run: finding failures, and making each one small.
#pragma once

#include <memory>
#include <vector>

#include "client/base/clock.hpp"
#include "toolkit/fuzz/inputs.hpp"
#include "toolkit/fuzz/server_under_test.hpp"

namespace parley::internal::fuzz {

/// A trial that failed.
struct Lead {
  Trial trial{};
  TrialOutcome outcome{};
  std::vector<FuzzCall> history{};  ///< What the server had been sent before it.
  std::shared_ptr<const ToolInputs> inputs{};
  bool reproduced = false;
};

/// Tries a tool's inputs, one at a time and then several at once. Adds a lead for each different failure, and counts in
/// `tally`. Throws `ServerGone`.
void search(ServerUnderTest& server, const Tool& tool, const FuzzOptions& options, TimePoint deadline,
            FuzzedTool& tally, std::vector<Lead>& leads);

/// Makes the failure happen again, alone or else after its history, and then with ever less. Throws `ServerGone`.
void shrink(ServerUnderTest& server, Lead& lead, TimePoint deadline);

}  // namespace parley::internal::fuzz
