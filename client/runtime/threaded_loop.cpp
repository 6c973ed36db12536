// The real loop: it carries out the steps that `LoopState` decides on, with the scheduler's threads.
#include <algorithm>
#include <array>

#include "client/runtime/loop_state.hpp"
#include "client/runtime/scheduler.hpp"

namespace parley::internal {
namespace {

using Step = LoopState::Step;

// A worker waits this long for more input before it parks the loop, which costs a few system calls each way.
constexpr std::chrono::milliseconds wait_before_parking{1};
// How long one busy descriptor, or calls that end at once, may keep the loop from asking about its descriptors.
constexpr std::chrono::microseconds longest_without_poll{100};

/// How many jobs of a kind run at once for one connection. Callbacks may block on each other, so there is room for more
/// than the cores; a flood of them must not take a thread each.
constexpr std::size_t width_of(WorkKind kind) noexcept {
  if (kind == WorkKind::executor) return 1;
  return kind == WorkKind::handler ? 64 : 32;
}

class ThreadedLoop final : public Loop {
 public:
  [[nodiscard]] TimePoint now() const override { return Clock::now(); }
  [[nodiscard]] bool inherited() const noexcept override { return scheduler_->inherited(); }
  [[nodiscard]] Reactor* reactor() const noexcept override { return &scheduler_->reactor(); }

  void post(Job job) override {
    if (running_here()) {
      defer(std::move(job));
      return;
    }
    const Lock lock(mutex_);
    inbox_.push_back(std::move(job));
    carry_out(state_.job_posted());
  }

  void submit(Job job) override {
    // A thread works for one loop at a time.
    if (current() != nullptr) {
      post(std::move(job));
      return;
    }
    Lock lock(mutex_);
    inbox_.push_back(std::move(job));
    const Step step = state_.call_submitted();
    carry_out(step);
    if (step != Step::run_jobs) return;
    run_inbox(lock);
    leave_as_caller();
  }

  void run_in_background() override {
    const Lock lock(mutex_);
    carry_out(state_.nobody_will_wait());
  }

  void run_outside(WorkKind kind, Job job) override {
    Lock lock(mutex_);
    std::shared_ptr<WorkQueue>& queue = work_[static_cast<std::size_t>(kind)];
    if (!queue) queue = std::make_shared<WorkQueue>(width_of(kind));
    const std::shared_ptr<WorkQueue> kept = queue;
    WorkerPool& pool = scheduler_->pool();
    const bool on_loop = running_here();
    // The job may hold the last reference to this loop.
    lock.unlock();
    pool.push(kept, std::move(job));
    // The driver wakes a worker once for a whole batch.
    if (on_loop) {
      queued_work_ = true;
    } else {
      pool.start_queued_work();
    }
  }

  void wait(const std::atomic<bool>& done, TimePoint deadline) override {
    assert(current() == nullptr);
    const WorkerPool::Blocking blocking;
    Lock lock(mutex_);
    if (state_.driven()) wait_for_driver(lock, done, deadline);
    if (done || !state_.caller_takes()) {
      wake_waiters();
      return;
    }
    carry_out(Step::none);
    do {
      run_once(lock, done, deadline);
    } while (!done && (deadline == TimePoint::max() || now() < deadline));
    leave_as_caller();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// A caller that found another thread driving.
  struct Waiter {
    const std::atomic<bool>& done;
    std::condition_variable woken{};
  };

  [[nodiscard]] std::shared_ptr<Loop> sibling() override { return std::make_shared<ThreadedLoop>(); }
  [[nodiscard]] std::shared_ptr<ThreadedLoop> self() {
    return std::static_pointer_cast<ThreadedLoop>(shared_from_this());
  }
  [[nodiscard]] bool has_jobs() const noexcept { return !inbox_.empty() || has_deferred(); }

  /// A job for the reactor, which tells the state of an event if the loop is still there.
  Job reporting(Step (*event)(ThreadedLoop&)) {
    return [weak = std::weak_ptr(self()), event] {
      const std::shared_ptr<ThreadedLoop> loop = weak.lock();
      if (!loop) return;
      const Lock lock(loop->mutex_);
      loop->carry_out(event(*loop));
    };
  }

  void carry_out(Step step) {
    if (state_.place() != LoopState::Place::parked) parking_.reset();
    switch (step) {
      case Step::interrupt:
        if (std::exchange(polling_, false)) poller_->interrupt();
        break;
      case Step::queue_turn:
        if (!turns_) turns_ = std::make_shared<WorkQueue>(1);
        scheduler_->pool().push(turns_, [loop = self()] { loop->drive_as_worker(); });
        scheduler_->pool().start_queued_work();
        break;
      case Step::check_later:
        check_later();
        break;
      case Step::park:
        park();
        break;
      case Step::run_jobs:
      case Step::none:
        break;
    }
  }

  // A new loop counts as busy, since connecting is a run of calls. Short-lived ones would wake the reactor every tick.
  void check_later() {
    const std::uint64_t drives = std::exchange(is_new_, false) ? Reactor::many_events : state_.recent_drives();
    const auto check = [](ThreadedLoop& loop) { return loop.state_.check(!loop.state_.driven() && loop.has_jobs()); };
    scheduler_->reactor().after_tick(drives, reporting(check));
    state_.forget_drives();
  }

  // An idle connection holds no descriptor or buffer of the loop's.
  void free_resources() noexcept {
    poller_.reset();
    free_buffers();
  }

  void park() {
    free_resources();
    parking_ = scheduler_->reactor().wait_for_any(
        interests(), next_timer(), reporting([](ThreadedLoop& loop) { return loop.state_.became_ready(); }));
  }

  void wait_for_driver(Lock& lock, const std::atomic<bool>& done, TimePoint deadline) {
    Waiter waiter{done};
    waiters_.push_back(&waiter);
    if (state_.place() == LoopState::Place::worker) carry_out(Step::interrupt);
    const auto may_go_on = [&] { return done || !state_.driven(); };
    // Some libraries convert a deadline to the system's clock, where the largest one overflows.
    if (deadline == TimePoint::max()) {
      waiter.woken.wait(lock, may_go_on);
    } else {
      waiter.woken.wait_until(lock, deadline, may_go_on);
    }
    std::erase(waiters_, &waiter);
  }

  /// Wakes those whose call has ended, and one more if the loop needs a driver.
  void wake_waiters() {
    bool has_driver = state_.driven();
    for (Waiter* waiter : waiters_)
      if (waiter->done || !std::exchange(has_driver, true)) waiter->woken.notify_one();
  }

  void leave_as_caller() {
    if (retired()) free_resources();
    carry_out(state_.caller_leaves(has_jobs() && waiters_.empty()));
    wake_waiters();
  }

  void drive_as_worker() {
    static constexpr std::atomic<bool> never{false};
    const WorkerPool& pool = scheduler_->pool();
    Lock lock(mutex_);
    if (!state_.worker_takes()) return;
    bool busy = false;
    do {
      busy =
          run_once(lock, never, pool.has_waiting_work() ? TimePoint::min() : now() + wait_before_parking) || has_jobs();
    } while (busy && waiters_.empty() && !pool.has_waiting_work());
    if (retired()) free_resources();
    carry_out(state_.worker_leaves(busy, !waiters_.empty()));
    wake_waiters();
  }

  void run_inbox(Lock& lock) {
    batch_.swap(inbox_);
    lock.unlock();
    {
      const Presence here(*this);
      for (const Job& job : batch_) job();
      batch_.clear();
      finish_batch();
    }
    lock.lock();
  }

  /// Runs the jobs if there are any. Otherwise waits for input or a timer, until the deadline at most. Returns whether
  /// anything ran.
  bool run_once(Lock& lock, const std::atomic<bool>& done, TimePoint deadline) {
    const bool had_jobs = has_jobs();
    if (had_jobs) run_inbox(lock);
    // What just ran may have ended a call, or queued a callback that this very worker is to run.
    const bool may_block = !has_jobs() && !done && !(had_jobs && state_.place() == LoopState::Place::worker);
    if (had_jobs) wake_waiters();
    if (!poller_) poller_.emplace();
    polling_ = may_block;
    lock.unlock();
    const bool had_events = run_events(may_block ? deadline : TimePoint::min(), done);
    lock.lock();
    polling_ = false;
    wake_waiters();
    return had_jobs || had_events;
  }

  bool run_events(TimePoint deadline, const std::atomic<bool>& done) {
    const Presence here(*this);
    const TimePoint present = now();
    bool any = run_due_timers(present);
    if (present < next_poll_ && (done || run_expected_input())) {
      any = true;
    } else {
      const TimePoint until = any ? present : std::max(present, std::min(deadline, next_timer().value_or(deadline)));
      next_poll_ = present + longest_without_poll;
      any |= run_ready_watches(*poller_, std::chrono::ceil<std::chrono::milliseconds>(until - present));
    }
    finish_batch();
    return any;
  }

  void finish_batch() {
    run_deferred();
    if (std::exchange(queued_work_, false)) scheduler_->pool().start_queued_work();
  }

  const Scheduler::Use scheduler_;

  std::mutex mutex_;
  LoopState state_;
  std::vector<Job> inbox_;
  std::vector<Waiter*> waiters_;
  bool polling_ = false;  ///< The driver waits for input, or is about to.
  bool is_new_ = true;
  std::optional<Poller> poller_;
  Reactor::Wait parking_;
  std::shared_ptr<WorkQueue> turns_;
  std::array<std::shared_ptr<WorkQueue>, static_cast<std::size_t>(WorkKind::executor) + 1> work_;

  // Only the driver touches these.
  std::vector<Job> batch_;
  TimePoint next_poll_;
  bool queued_work_ = false;
};

}  // namespace

std::shared_ptr<Loop> Loop::create() {
  return current() != nullptr ? current()->sibling() : std::make_shared<ThreadedLoop>();
}

}  // namespace parley::internal
