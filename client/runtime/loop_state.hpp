#pragma once

#include <cassert>
#include <cstdint>
#include <utility>

namespace parley::internal {

/// Decides which thread drives a loop. It has no thread, lock or clock: each event returns the step that its caller
/// must take. Handing a call from one thread to another doubles its cost, so a thread that waits for a call drives the
/// loop itself. It then leaves the loop vacant, because it is usually back within microseconds.
///
///     parked --input, a timer or a job--> queued --> worker --idle--> parked
///                                            ^----------' busy, and others wait
///     parked, queued or vacant --a call--> caller --> vacant --still so at a check--> parked
///
/// Invariants:
/// 1. At most one thread drives: the state is `worker` or `caller` from its `takes` until its `leaves`.
/// 2. A loop is never forgotten. If it is parked, the reactor waits for it; if queued, a turn is in the pool; if
///    vacant, a check is due.
/// 3. A parked loop holds no job.
/// 4. At most one turn is in the pool, and at most one check is due.
class LoopState {
 public:
  enum class Place : std::uint8_t { parked, queued, vacant, worker, caller };
  enum class Step : std::uint8_t {
    none,
    interrupt,    ///< Make the driver look at its jobs.
    run_jobs,     ///< Run the jobs on this thread, and then call `caller_leaves`.
    queue_turn,   ///< Have a worker call `worker_takes`.
    check_later,  ///< Call `check` after a tick.
    park,         ///< Have the reactor call `became_ready`.
  };

  [[nodiscard]] Place place() const noexcept { return place_; }
  [[nodiscard]] bool driven() const noexcept { return place_ == Place::worker || place_ == Place::caller; }
  /// How often callers have driven since the latest check was asked for.
  [[nodiscard]] std::uint64_t recent_drives() const noexcept { return recent_drives_; }

  Step job_posted() noexcept { return driven() ? Step::interrupt : queue(); }

  /// The first call of a burst goes out at once. The rest are held, and go together.
  Step call_submitted() noexcept {
    if (driven()) return Step::interrupt;
    if (std::exchange(in_burst_, true)) return Step::none;
    place_ = Place::caller;
    return Step::run_jobs;
  }

  Step nobody_will_wait() noexcept { return place_ == Place::vacant ? queue() : Step::none; }
  Step became_ready() noexcept { return place_ == Place::parked ? queue() : Step::none; }

  bool caller_takes() noexcept {
    if (driven()) return false;
    place_ = Place::caller;
    in_burst_ = false;
    return true;
  }

  /// False when a caller has taken the loop out of the queue meanwhile.
  bool worker_takes() noexcept {
    assert(turn_queued_);
    turn_queued_ = false;
    if (place_ != Place::queued) return false;
    place_ = Place::worker;
    in_burst_ = false;
    return true;
  }

  Step caller_leaves(bool has_jobs) noexcept {
    assert(place_ == Place::caller);
    ++recent_drives_;
    return has_jobs ? queue() : vacate();
  }

  /// `busy` says that it has jobs, or has just had input.
  Step worker_leaves(bool busy, bool caller_waits) noexcept {
    assert(place_ == Place::worker);
    if (caller_waits) return vacate();
    return busy ? queue() : park();
  }

  Step check(bool has_jobs) noexcept {
    assert(check_due_);
    check_due_ = false;
    if (place_ != Place::vacant) return Step::none;
    if (recent_drives_ != 0) return vacate();
    return has_jobs ? queue() : park();
  }

  /// Call this with the step `check_later`.
  void forget_drives() noexcept { recent_drives_ = 0; }

 private:
  Step queue() noexcept {
    place_ = Place::queued;
    return std::exchange(turn_queued_, true) ? Step::none : Step::queue_turn;
  }

  Step vacate() noexcept {
    place_ = Place::vacant;
    return std::exchange(check_due_, true) ? Step::none : Step::check_later;
  }

  Step park() noexcept {
    place_ = Place::parked;
    in_burst_ = false;
    return Step::park;
  }

  Place place_ = Place::parked;
  bool turn_queued_ = false;
  bool check_due_ = false;
  bool in_burst_ = false;
  std::uint64_t recent_drives_ = 0;
};

}  // namespace parley::internal
