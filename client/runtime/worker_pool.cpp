#include "client/runtime/worker_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "client/runtime/host.hpp"

namespace parley::internal {
namespace {

// Long enough for a burst of callbacks to share one write, and short enough that nobody feels the wait.
constexpr std::chrono::microseconds turn_length{250};
// Past this many threads, only a queue with nothing running gets another. So each can always go on.
constexpr std::size_t most_shared_workers = 256;
// Enough for a loop and its callbacks to run side by side. Others leave after a quiet second.
constexpr std::size_t kept_idle_workers = 2;
constexpr std::chrono::seconds spare_worker_lifetime{1};

/// Set on a worker that can be expected to come back for more work soon.
thread_local WorkerPool* pool_of_this_worker = nullptr;

}  // namespace

WorkerPool::Blocking::Blocking() : pool_(std::exchange(pool_of_this_worker, nullptr)) {
  if (pool_ != nullptr) pool_->start_queued_work();
}

WorkerPool::Blocking::~Blocking() { pool_of_this_worker = pool_; }

void WorkerPool::push(const std::shared_ptr<WorkQueue>& queue, Job job) {
  const Lock lock(mutex_);
  queue->jobs.push_back(std::move(job));
  join_line(queue);
}

void WorkerPool::start_queued_work() {
  if (pool_of_this_worker == this || !has_waiting_work()) return;
  const Lock lock(mutex_);
  if (summons_ < line_.size()) summon_worker();
}

void WorkerPool::join_line(const std::shared_ptr<WorkQueue>& queue) {
  if (queue->in_line || !queue->can_start_job()) return;
  queue->in_line = true;
  line_.push_back(queue);
  has_waiting_work_.store(true, std::memory_order_relaxed);
  check_later();
}

// A queue stays in line while a worker is at it, and that worker may empty it.
void WorkerPool::drop_idle_queues() {
  while (!line_.empty() && !line_.front()->can_start_job()) {
    line_.front()->in_line = false;
    line_.pop_front();
  }
  has_waiting_work_.store(!line_.empty(), std::memory_order_relaxed);
}

void WorkerPool::summon_worker() {
  if (summons_ < idle_) {
    ++summons_;
    summoned_.notify_one();
  } else if (workers_.size() < usual_threads_) {
    start_worker();
  }
}

void WorkerPool::start_worker() {
  if (stopping_) return;
  const auto self = workers_.emplace(workers_.end());
  try {
    *self = start_thread([this, self] { work(self); });
  } catch (const std::system_error&) {
    // The host is out of threads. Those that exist go on, and the next check tries again.
    workers_.erase(self);
  }
}

void WorkerPool::check_later() {
  if (!std::exchange(check_due_, true)) ticker_(std::exchange(recent_starts_, 0), [this] { check_for_stall(); });
}

void WorkerPool::check_for_stall() {
  const Lock lock(mutex_);
  check_due_ = false;
  drop_idle_queues();
  if (line_.empty()) return;
  if (recent_starts_ != 0 || summons_ < idle_) {
    summon_worker();
  } else if (workers_.size() < most_shared_workers) {
    start_worker();
  } else if (const auto starved = std::ranges::find(line_, 0U, &WorkQueue::running); starved != line_.end()) {
    std::iter_swap(line_.begin(), starved);
    start_worker();
  }
  check_later();
}

void WorkerPool::work(Threads::iterator self) {
  pool_of_this_worker = this;
  Lock lock(mutex_);
  while (wait_for_work(lock)) take_turn(lock);

  std::thread previous = std::exchange(last_to_leave_, std::move(*self));
  workers_.erase(self);
  worker_left_.notify_all();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

bool WorkerPool::wait_for_work(Lock& lock) {
  const auto wanted = [&] { return summons_ != 0 || stopping_; };
  for (drop_idle_queues(); line_.empty(); drop_idle_queues()) {
    if (stopping_) return false;
    if (++idle_ <= kept_idle_workers) {
      summoned_.wait(lock, wanted);
    } else if (!summoned_.wait_for(lock, spare_worker_lifetime, wanted)) {
      --idle_;
      return false;
    }
    --idle_;
    if (summons_ != 0) --summons_;
  }
  return true;
}

void WorkerPool::take_turn(Lock& lock) {
  const std::shared_ptr<WorkQueue> queue = std::move(line_.front());
  line_.pop_front();
  queue->in_line = false;
  const TimePoint end = Clock::now() + turn_length;
  do {
    Job job = std::move(queue->jobs.front());
    queue->jobs.pop_front();
    ++queue->running;
    ++recent_starts_;
    // The job may block, and another worker must then be able to start the next.
    join_line(queue);
    drop_idle_queues();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    --queue->running;
    // A queue with one place goes to the back after each job: a loop's turn is one job, and queues the next.
  } while (queue->width > 1 && queue->can_start_job() && Clock::now() < end);
  join_line(queue);
}

bool WorkerPool::stop(std::chrono::milliseconds limit) {
  Lock lock(mutex_);
  stopping_ = true;
  summoned_.notify_all();
  // A callback may have called `exit`.
  const auto is_this_thread = [](const std::thread& worker) { return worker.get_id() == std::this_thread::get_id(); };
  worker_left_.wait_for(lock, limit, [&] { return std::ranges::all_of(workers_, is_this_thread); });
  const bool all_left = workers_.empty();
  std::thread last = std::move(last_to_leave_);
  lock.unlock();
  if (last.joinable()) last.join();
  return all_left;
}

void WorkerPool::resume() {
  const Lock lock(mutex_);
  stopping_ = false;
}

}  // namespace parley::internal
