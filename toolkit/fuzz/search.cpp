#include "toolkit/fuzz/search.hpp"

#include <algorithm>

#include "toolkit/fuzz/shrinking.hpp"

namespace parley::internal::fuzz {
namespace {

/// A tool that checks nothing would otherwise fill the report.
constexpr std::size_t max_leads_of_a_kind = 3;
/// Each costs a restart, and most are the same bug again.
constexpr std::size_t max_losses = 3;
/// Enough to overlap in a server's thread pool, and no load test.
constexpr std::size_t calls_at_once = 8;
constexpr std::size_t rounds_at_once = 3;
/// Enough to find the exact length at which a huge string starts to fail.
constexpr std::size_t max_shrink_attempts = 400;
/// Each step that a crash shrinks by costs a restart, and for a hang a whole timeout too.
constexpr std::size_t max_crash_shrinks = 6;
constexpr std::size_t max_hang_shrinks = 3;

class ToolSearch {
 public:
  ToolSearch(ServerUnderTest& server, const Tool& tool, const FuzzOptions& options, FuzzedTool& tally,
             std::vector<Lead>& leads)
      : server_(server),
        options_(options),
        tally_(tally),
        leads_(leads),
        inputs_(std::make_shared<ToolInputs>(tool, options)) {}

  void run(TimePoint deadline) {
    if (inputs_->plain().is_null()) tally_.skipped_because = "no arguments were found that fit its schema";
    while (const std::optional<Json> input = inputs_->next()) {
      tally_.cut_short = tally_.calls > 0 && (Clock::now() > deadline || losses_ >= max_losses);
      if (tally_.cut_short) break;
      try_alone(*input);
    }
    for (std::size_t round = 0; round < rounds_at_once && !sound_.empty(); ++round)
      if ((round > 0 && Clock::now() > deadline) || (tally_.cut_short && losses_ > 0) || !try_at_once(round)) break;
  }

 private:
  /// An input that gave a result, and how long that took.
  struct Sound {
    Json input;
    Duration time;
  };

  void try_alone(const Json& input) {
    const Trial trial{tally_.name, {input}, inputs_->violation_in(input), options_.timeout};
    server_.make_ready();
    const TimePoint start = Clock::now();
    const TrialOutcome outcome = attempt(trial);
    if (!outcome.succeeded || outcome.failure) return;
    ++tally_.successes;
    if (sound_.size() < calls_at_once * rounds_at_once)
      sound_.push_back({input, std::chrono::ceil<Duration>(Clock::now() - start)});
  }

  /// The first round sends one input many times, and the others different ones. False if it failed.
  bool try_at_once(std::size_t round) {
    Trial trial{.tool = tally_.name, .timeout = options_.timeout};
    for (std::size_t index = 0; index < calls_at_once; ++index) {
      const Sound& sound = sound_[round == 0 ? 0 : (round * calls_at_once + index) % sound_.size()];
      trial.inputs.push_back(sound.input);
      // A sound server may well take them in turn.
      trial.timeout += sound.time;
    }
    return !attempt(trial).failure;
  }

  TrialOutcome attempt(const Trial& trial) {
    TrialOutcome outcome = server_.attempt(trial);
    tally_.calls += trial.inputs.size();
    if (server_.needs_restart()) ++losses_;
    if (outcome.failure && is_new(*outcome.failure)) leads_.push_back({trial, outcome, server_.history(), inputs_});
    return outcome;
  }

  [[nodiscard]] bool is_new(const Failure& failure) const {
    std::size_t alike = 0;
    for (const Lead& lead : leads_) {
      if (lead.inputs != inputs_ || lead.outcome.failure->kind != failure.kind) continue;
      if (lead.outcome.failure->signature == failure.signature) return false;
      ++alike;
    }
    return alike < max_leads_of_a_kind;
  }

  ServerUnderTest& server_;
  const FuzzOptions& options_;
  FuzzedTool& tally_;
  std::vector<Lead>& leads_;
  std::shared_ptr<ToolInputs> inputs_;
  std::vector<Sound> sound_;
  std::size_t losses_ = 0;
};

class Shrinker {
 public:
  Shrinker(ServerUnderTest& server, Lead& lead, TimePoint deadline)
      : server_(server), lead_(lead), deadline_(deadline) {}

  void run() {
    Trial with_history = lead_.trial;
    with_history.before = lead_.history;
    lead_.reproduced = adopt(lead_.trial) || (!lead_.history.empty() && adopt(with_history));
    if (!lead_.reproduced) return;
    std::size_t steps_left = is_hang() ? max_hang_shrinks : max_shrink_attempts;
    if (lead_.outcome.failure->kind == FuzzFault::crash) steps_left = max_crash_shrinks;
    while (steps_left > 0 && take_a_step()) --steps_left;
  }

 private:
  [[nodiscard]] bool is_hang() const { return lead_.outcome.failure->kind == FuzzFault::hang; }

  /// Makes this the lead's trial if it fails in the same way.
  bool adopt(const Trial& trial) {
    // An input that takes only just too long would make a run file that fails only now and then.
    Trial extended = trial;
    if (is_hang()) extended.timeout += trial.timeout / 2;
    TrialOutcome outcome = server_.attempt(extended);
    const Failure& known = *lead_.outcome.failure;
    if (!outcome.failure || outcome.failure->kind != known.kind || outcome.failure->signature != known.signature)
      return false;
    if (is_hang()) outcome.failure = known;
    lead_.trial = trial;
    lead_.outcome = std::move(outcome);
    return true;
  }

  bool take_a_step() {
    for (const Trial& trial : simpler_trials()) {
      if (Clock::now() > deadline_ || ++attempts_ > max_shrink_attempts) return false;
      if (!trial.violation && lead_.inputs->violation_in(trial.inputs.front())) continue;
      if (adopt(trial)) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<Trial> simpler_trials() const {
    const Trial& trial = lead_.trial;
    std::vector<Trial> trials;
    for (auto& before : shorter_lists(trial.before))
      if (!before.empty()) trials.emplace_back(trial).before = std::move(before);
    // Calls race best in numbers, so none is taken away. A near miss is plain but for its one wrong part.
    if (trial.inputs.size() > 1 || trial.violation) return trials;
    for (Json& input : simpler_values(trial.inputs.front(), lead_.inputs->plain()))
      trials.emplace_back(trial).inputs = {std::move(input)};
    return trials;
  }

  ServerUnderTest& server_;
  Lead& lead_;
  TimePoint deadline_;
  std::size_t attempts_ = 0;
};

}  // namespace

void search(ServerUnderTest& server, const Tool& tool, const FuzzOptions& options, TimePoint deadline,
            FuzzedTool& tally, std::vector<Lead>& leads) {
  ToolSearch(server, tool, options, tally, leads).run(deadline);
}

void shrink(ServerUnderTest& server, Lead& lead, TimePoint deadline) { Shrinker(server, lead, deadline).run(); }

}  // namespace parley::internal::fuzz
