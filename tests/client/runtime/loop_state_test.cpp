#include "client/runtime/loop_state.hpp"

#include <random>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

using internal::LoopState;
using Place = LoopState::Place;
using Step = LoopState::Step;

TEST_CASE("a blocking call on an idle loop involves no other thread") {
  LoopState state;
  CHECK(state.call_submitted() == Step::run_jobs);
  CHECK(state.caller_leaves(false) == Step::check_later);
  CHECK(state.caller_takes());
  CHECK(state.caller_leaves(false) == Step::none);
  CHECK(state.check(false) == Step::check_later);
  state.forget_drives();
  CHECK(state.check(false) == Step::park);
}

TEST_CASE("a burst is held after its first call, and goes out when the caller stays away") {
  LoopState state;
  CHECK(state.call_submitted() == Step::run_jobs);
  CHECK(state.caller_leaves(false) == Step::check_later);
  state.forget_drives();
  CHECK(state.call_submitted() == Step::none);
  CHECK(state.check(true) == Step::queue_turn);
  CHECK(state.worker_takes());
  CHECK(state.job_posted() == Step::interrupt);
  CHECK(state.worker_leaves(true, false) == Step::queue_turn);
}

TEST_CASE("a caller takes a loop out of the queue, and the worker that comes for it finds nothing to do") {
  LoopState state;
  CHECK(state.became_ready() == Step::queue_turn);
  CHECK(state.caller_takes());
  CHECK(!state.caller_takes());
  CHECK(!state.worker_takes());
}

/// The threads, the pool and the reactor around a loop, as counts.
struct Surroundings {
  LoopState state;
  int drivers = 0;
  int turns = 0;
  int checks = 0;
  bool jobs = false;

  void carry_out(Step step) {
    turns += step == Step::queue_turn ? 1 : 0;
    checks += step == Step::check_later ? 1 : 0;
    drivers += step == Step::run_jobs ? 1 : 0;
    if (step == Step::check_later) state.forget_drives();
  }

  void happen(std::uint32_t event, bool coin) {
    if (event <= 1) {
      jobs = true;
      carry_out(event == 0 ? state.job_posted() : state.call_submitted());
    } else if (event == 2) {
      carry_out(coin ? state.nobody_will_wait() : state.became_ready());
    } else if (event == 3) {
      drivers += state.caller_takes() ? 1 : 0;
    } else if (event == 4 && turns != 0) {
      --turns;
      drivers += state.worker_takes() ? 1 : 0;
    } else if (event == 5 && checks != 0) {
      --checks;
      carry_out(state.check(jobs));
    } else if (event >= 6 && drivers != 0) {
      jobs = jobs && coin;
      --drivers;
      carry_out(state.place() == Place::caller ? state.caller_leaves(jobs) : state.worker_leaves(jobs, event == 7));
    }
  }

  [[nodiscard]] bool keeps_invariants() const {
    return drivers == (state.driven() ? 1 : 0) && turns <= 1 && checks <= 1 &&
           (state.place() != Place::queued || turns == 1) && (state.place() != Place::vacant || checks == 1) &&
           (state.place() != Place::parked || !jobs);
  }
};

TEST_CASE("the invariants hold in any order of events, and a loop that is left alone ends up parked") {
  std::mt19937 random(1);
  for (int run = 0; run < 2000; ++run) {
    Surroundings world;
    bool kept = true;
    for (int step = 0; step < 50; ++step) {
      const auto event = static_cast<std::uint32_t>(random() % 8);
      world.happen(event, random() % 2 == 0);
      kept = kept && world.keeps_invariants();
    }
    for (int round = 0; round < 4; ++round)
      for (const std::uint32_t event : {4U, 5U, 6U}) world.happen(event, false);
    REQUIRE(kept);
    REQUIRE(world.state.place() == Place::parked);
  }
}

}  // namespace
}  // namespace parley::test
