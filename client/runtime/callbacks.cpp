#include "client/runtime/callbacks.hpp"

#include <utility>

#include "client/base/on_exit.hpp"

namespace parley::internal {

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

struct CallbackScope::Frame {
  CallbackScope& scope;
  Frame* outer;

  /// Whether this callback, or one that it runs inside, is of that scope.
  [[nodiscard]] bool include(const CallbackScope& other) const noexcept {
    return &scope == &other || (outer != nullptr && outer->include(other));
  }

  static inline thread_local Frame* innermost = nullptr;
};

void CallbackScope::run(const Job& callback) {
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    ++unfinished_;
  }
  run_promised(callback);
}

void CallbackScope::promise() {
  const std::lock_guard lock(mutex_);
  ++unfinished_;
}

void CallbackScope::run_promised(const Job& callback) {
  Frame frame{*this, Frame::innermost};
  Frame::innermost = &frame;
  const OnExit leave([&] {
    Frame::innermost = frame.outer;
    const std::lock_guard lock(mutex_);
    --unfinished_;
    if (closed_) changed_.notify_all();
  });
  callback();
}

bool CallbackScope::running_here() const noexcept {
  return Frame::innermost != nullptr && Frame::innermost->include(*this);
}

// Two callbacks may each close the other's client. The second to try sees the first here, and does not wait.
class CallbackScope::Closer {
 public:
  Closer(const Frame& frames, const CallbackScope& awaited) : frames_(frames), awaited_(awaited) {
    const std::lock_guard lock(mutex);
    waits_ = !would_wait_for_itself(awaited_);
    if (waits_) next_ = std::exchange(first, this);
  }
  Closer(const Closer&) = delete;
  Closer& operator=(const Closer&) = delete;
  ~Closer() {
    const std::lock_guard lock(mutex);
    for (Closer** link = &first; *link != nullptr; link = &(*link)->next_) {
      if (*link != this) continue;
      *link = next_;
      break;
    }
  }

  [[nodiscard]] bool waits() const noexcept { return waits_; }

 private:
  [[nodiscard]] bool would_wait_for_itself(const CallbackScope& scope) const noexcept {
    if (frames_.include(scope)) return true;
    for (const Closer* other = first; other != nullptr; other = other->next_)
      if (other->frames_.include(scope) && would_wait_for_itself(other->awaited_)) return true;
    return false;
  }

  static inline std::mutex mutex;
  static inline Closer* first = nullptr;

  const Frame& frames_;
  const CallbackScope& awaited_;
  Closer* next_ = nullptr;
  bool waits_ = false;
};

void CallbackScope::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  if (unfinished_ == 0 || Loop::current() != nullptr) return;
  std::optional<Closer> closer;
  if (Frame::innermost != nullptr && !closer.emplace(*Frame::innermost, *this).waits()) return;
  changed_.wait(lock, [&] { return unfinished_ == 0; });
}

void Dispatcher::dispatch(WorkKind kind, Job job) {
  if (!executor_) {
    loop_->run_outside(kind, std::move(job));
    return;
  }
  // From a worker, because this thread may be inside a call of the application's, holding a lock that the executor
  // takes.
  handing_over_.promise();
  loop_->run_outside(WorkKind::executor, [self = shared_from_this(), job = std::move(job)]() mutable {
    try {
      self->handing_over_.run_promised([&] { self->executor_(std::move(job)); });
    } catch (...) {
      // An executor that has shut down takes no more callbacks, and there is nowhere else that they may run.
    }
  });
}

void Dispatcher::run(const Job& callback) noexcept {
  scope_.run([&] { run_guarded(callback); });
}

Job Dispatcher::as_result(Job callback) {
  // The thread that closes the client may be the executor's own, so what is queued there is not waited for.
  if (!executor_) scope_.promise();
  return [self = shared_from_this(), callback = std::move(callback)]() mutable {
    if (self->executor_) self->scope_.promise();
    self->scope_.run_promised([&] { self->run_guarded(std::exchange(callback, nullptr)); });
  };
}

void Dispatcher::close() {
  scope_.close();
  handing_over_.close();
}

void Dispatcher::run_guarded(const Job& callback) const noexcept {
  try {
    callback();
  } catch (...) {
    if (on_failure_) on_failure_(message_of(std::current_exception()));
  }
}

bool CallbackLane::push(Job callback, std::size_t bytes, std::shared_ptr<const void> owner) {
  // The entry, its closures and the allocator's headers.
  constexpr std::size_t overhead = 512;
  const bool queued = enqueue({std::move(owner), std::move(callback), bytes == 0 ? 0 : bytes + overhead});
  if (bytes_ > max_bytes_ / 2 && dispatcher_->loop().running_here()) hold_input();
  return queued;
}

void CallbackLane::hold_input() {
  if (next_look_.running() || stuck_at_turn_ == turns_) return;
  dispatcher_->loop().hold_input();
  keep_holding(turns_, dispatcher_->loop().now());
}

void CallbackLane::keep_holding(std::uint64_t turns, TimePoint last_turn) {
  // Often enough that a quick callback does not run out of work.
  constexpr std::chrono::milliseconds gap{2};
  // A callback that takes this long may be waiting for a reply that is behind the flood.
  constexpr std::chrono::seconds longest_turn{1};
  next_look_.start(gap, [this, self = shared_from_this(), turns, last_turn, longest_turn] {
    Loop& loop = dispatcher_->loop();
    const bool stuck = turns_ == turns && loop.now() - last_turn > longest_turn;
    if (stuck) stuck_at_turn_ = turns;
    if (stuck || bytes_ <= max_bytes_ / 2 || dispatcher_->scope_.closed()) {
      loop.release_input();
    } else {
      keep_holding(turns_, turns_ == turns ? last_turn : loop.now());
    }
  });
}

void CallbackLane::push_result(Job callback) { enqueue({.callback = std::move(callback), .is_result = true}); }

bool CallbackLane::enqueue(Queued entry) {
  std::unique_lock lock(mutex_);
  if (entry.bytes != 0 && bytes_ > max_bytes_) return false;
  bytes_ += entry.bytes;
  queue_.push_back(std::move(entry));
  const bool was_idle = !std::exchange(busy_, true);
  lock.unlock();
  if (was_idle) dispatch_turn();
  return true;
}

// An executor that shuts down drops its jobs. The callbacks must go with them, since they may keep this lane alive.
void CallbackLane::dispatch_turn() {
  struct Turn {
    std::shared_ptr<CallbackLane> lane;
    ~Turn() {
      if (lane) lane->discard();
    }
  };
  auto turn = std::make_shared<Turn>();
  turn->lane = shared_from_this();
  dispatcher_->dispatch(WorkKind::event, [turn = std::move(turn)] { std::exchange(turn->lane, nullptr)->take_turn(); });
}

void CallbackLane::discard() noexcept {
  const std::vector<Queued> begun = std::exchange(batch_, {});
  std::vector<Queued> destroyed_unlocked;
  const std::lock_guard lock(mutex_);
  destroyed_unlocked.swap(queue_);
  bytes_ = 0;
  busy_ = false;
}

// All of it is in the scope, so that `close` also waits for the next turn to be handed to the executor.
void CallbackLane::take_turn() {
  CallbackScope& scope = dispatcher_->scope_;
  scope.promise();
  scope.run_promised([&] {
    bool more = run_some();
    // The executor may be gone once the scope is closed, and what is left is mostly to be dropped.
    while (more && scope.closed()) more = run_some();
    if (more) dispatch_turn();
  });
}

/// Returns whether callbacks are left.
bool CallbackLane::run_some() {
  if (batch_.empty()) {
    const std::lock_guard lock(mutex_);
    batch_.swap(queue_);
    next_in_batch_ = 0;
  }
  const std::size_t freed = run_batch();
  if (next_in_batch_ == batch_.size()) batch_ = std::vector<Queued>();

  const std::lock_guard lock(mutex_);
  bytes_ -= freed;
  ++turns_;
  busy_ = !batch_.empty() || !queue_.empty();
  if (!busy_) emptied_.notify_all();
  return busy_;
}

/// Returns the bytes that it freed.
std::size_t CallbackLane::run_batch() {
  // Short enough that a UI loop, or another client on the same thread, gets on with its work during a flood.
  constexpr std::chrono::milliseconds turn_length{1};
  const TimePoint end = Clock::now() + turn_length;
  std::size_t freed = 0;
  do {
    const Queued next = std::move(batch_[next_in_batch_++]);
    if (next.is_result || !dispatcher_->scope_.closed()) dispatcher_->run_guarded(next.callback);
    freed += next.bytes;
  } while (next_in_batch_ != batch_.size() && Clock::now() < end);
  return freed;
}

void CallbackLane::flush(Duration limit) {
  if (dispatcher_->has_executor() || Loop::current() != nullptr) return;
  std::unique_lock lock(mutex_);
  emptied_.wait_until(lock, Loop::after(Clock::now(), limit), [&] { return !busy_; });
}

}  // namespace parley::internal
