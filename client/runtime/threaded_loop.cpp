#include "client/runtime/threaded_loop.hpp"

#include <system_error>
#include <utility>

#include "parley/error.hpp"

namespace parley::internal {
namespace {
constexpr std::chrono::milliseconds watch_tick{1};
// Waking each millisecond takes a twentieth of a core from calls that follow each other this closely.
constexpr std::chrono::milliseconds busy_watch_tick{4};
constexpr std::uint64_t drives_in_a_busy_tick = 8;
constexpr std::size_t most_idle_workers = 3;
}  // namespace

void ThreadedLoop::post(Job job) {
  if (running_here()) return defer(std::move(job));
  const Lock lock(mutex_);
  inbox_.push_back(std::move(job));
  driver_ == Driver::nobody ? summon_worker() : wake_driver();
}

void ThreadedLoop::submit(Job job) {
  if (running_here()) return defer(std::move(job));
  Lock lock(mutex_);
  inbox_.push_back(std::move(job));
  caller_expected_ = driver_ == Driver::worker;
  if (driver_ != Driver::nobody) return wake_driver();
  // The first of a burst goes out at once. The rest go together, with the next wait or tick.
  if (!std::exchange(just_waited_, false)) return;
  driver_ = Driver::caller;
  run_inbox(lock);
  leave_loop();
}

void ThreadedLoop::hurry() {
  const Lock lock(mutex_);
  caller_expected_ = false;
  if (driver_ == Driver::nobody && runner_ == std::thread::id()) summon_worker();
}

void ThreadedLoop::run_outside(Job job) {
  const Lock lock(mutex_);
  callbacks_.push_back(std::move(job));
  if (running_here()) return;
  callbacks_need_a_worker() ? summon_worker() : post_watcher();
}

void ThreadedLoop::wait(const std::atomic<bool>& done) {
  if (running_here()) throw UsageError("a transport or a fake server's script must not make a blocking call");
  Lock lock(mutex_);
  if (runner_ == std::this_thread::get_id()) runner_ = {};
  if (callbacks_need_a_worker()) summon_worker();
  if (driver_ != Driver::nobody) {
    Sleeper sleeper{done};
    sleepers_.push_back(&sleeper);
    if (driver_ == Driver::worker) wake_driver();
    sleeper.wake.wait(lock, [&] { return done || driver_ == Driver::nobody; });
    std::erase(sleepers_, &sleeper);
  }
  if (driver_ == Driver::nobody) drive(lock, Driver::caller, [&] { return done.load(); });
  caller_expected_ = false;
}

template <class Finished>
void ThreadedLoop::drive(Lock& lock, Driver driver, Finished finished) {
  driver_ = driver;
  ++drives_;
  const auto tell_others = [&] {
    for (Sleeper* sleeper : sleepers_)
      if (sleeper->done) sleeper->wake.notify_one();
    if (callbacks_.empty()) return;
    driver == Driver::caller&& callbacks_need_a_worker() ? summon_worker() : post_watcher();
  };
  tell_others();
  while (!finished()) {
    if (!inbox_.empty()) {
      run_inbox(lock);
      tell_others();
      if (driver == Driver::worker && caller_expected_ && inbox_.empty()) break;
    }
    blocked_ = inbox_.empty() && !finished();
    const bool block = blocked_;
    lock.unlock();
    {
      const Presence here(*this);
      poll(block);
      run_deferred();
    }
    lock.lock();
    blocked_ = false;
    tell_others();
  }
  just_waited_ = true;
  leave_loop();
}

void ThreadedLoop::run_inbox(Lock& lock) {
  batch_.swap(inbox_);
  lock.unlock();
  {
    const Presence here(*this);
    for (const Job& job : batch_) job();
    batch_.clear();
    run_deferred();
  }
  lock.lock();
}

void ThreadedLoop::leave_loop() {
  const bool worker_is_at_hand = driver_ == Driver::worker;
  driver_ = Driver::nobody;
  bool successor = false;
  for (Sleeper* sleeper : sleepers_)
    if (sleeper->done || !std::exchange(successor, true)) sleeper->wake.notify_one();
  !worker_is_at_hand&& callbacks_need_a_worker() ? summon_worker() : post_watcher();
}

void ThreadedLoop::wake_driver() {
  if (std::exchange(blocked_, false)) interrupt();
}

void ThreadedLoop::work() {
  const auto self = std::this_thread::get_id();
  Lock lock(mutex_);
  for (;; ++idle_workers_) {
    stand_by(lock);
    for (caller_expected_ = false;;) {
      if (runner_ == self) runner_ = {};
      if (callbacks_need_a_worker()) {
        run_callback(lock);
      } else if (driver_ == Driver::nobody && sleepers_.empty() && !caller_expected_) {
        drive(lock, Driver::worker, [&] { return callbacks_need_a_worker() || !sleepers_.empty(); });
      } else {
        break;
      }
    }
    if (idle_workers_ >= most_idle_workers) return;
  }
}

void ThreadedLoop::run_callback(Lock& lock) {
  Job job = std::move(callbacks_.front());
  callbacks_.pop_front();
  runner_ = std::this_thread::get_id();
  ++callbacks_started_;
  if (driver_ == Driver::nobody || !callbacks_.empty()) post_watcher();
  lock.unlock();
  std::exchange(job, nullptr)();
  lock.lock();
}

void ThreadedLoop::stand_by(Lock& lock) {
  spare_wake_.wait(lock, [&] { return !watched_; });
  watched_ = true;
  watch(lock);
  watched_ = false;
  --idle_workers_;
}

void ThreadedLoop::watch(Lock& lock) {
  for (std::uint64_t drives = drives_;;) {
    const bool busy = drives_ - drives >= drives_in_a_busy_tick;
    drives = drives_;
    const std::uint64_t started = callbacks_started_;
    const bool callbacks_waited = !callbacks_.empty();
    if (watcher_wake_.wait_for(lock, busy ? busy_watch_tick : watch_tick,
                               [&] { return std::exchange(summoned_, false); }))
      return;
    if (callbacks_waited && started == callbacks_started_) {
      runner_ = {};
      return;
    }
    if (drives != drives_) continue;
    if (driver_ == Driver::nobody) return;
    watcher_asleep_ = callbacks_.empty();
    watcher_wake_.wait(lock, [&] { return !watcher_asleep_; });
  }
}

void ThreadedLoop::post_watcher() {
  if (watched_) {
    if (std::exchange(watcher_asleep_, false)) watcher_wake_.notify_one();
  } else if (idle_workers_ != 0) {
    spare_wake_.notify_one();
  } else {
    try {
      std::thread([this] { work(); }).detach();
      ++idle_workers_;
    } catch (const std::system_error&) {
      // Out of threads: callers and the workers that exist still make progress, and the next need tries again.
    }
  }
}

void ThreadedLoop::summon_worker() {
  post_watcher();
  if (!std::exchange(summoned_, true)) watcher_wake_.notify_one();
}

}  // namespace parley::internal
