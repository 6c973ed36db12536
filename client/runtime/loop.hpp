#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <cassert>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/base/clock.hpp"
#include "client/runtime/frame_cache.hpp"
#include "client/runtime/poller.hpp"

namespace parley::internal {

using Job = std::function<void()>;

class Loop;
class Reactor;

/// Runs a job on the loop at a set time, unless it is stopped or destroyed first. Use it only on the loop. Starting and
/// stopping allocate nothing and make no system call.
class Timer : public boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  explicit Timer(Loop& loop) noexcept : loop_(loop) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Replaces any earlier setting. The job may destroy the timer.
  void start(TimePoint when, Job job);
  void start(std::chrono::milliseconds delay, Job job);
  void stop() noexcept { unlink(); }
  [[nodiscard]] bool running() const noexcept { return is_linked(); }

  friend bool operator<(const Timer& left, const Timer& right) noexcept { return left.when_ < right.when_; }

 private:
  friend class Loop;
  Loop& loop_;
  TimePoint when_;
  Job job_;
};

/// Reports that a pipe or socket is ready, again and again for as long as it is. Use it only on the loop, and stop or
/// destroy it before the descriptor is closed. It makes no system call of its own.
class Watch : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// `on_ready` may destroy the watch.
  Watch(Loop& loop, int descriptor, std::function<void(Readiness)> on_ready) noexcept
      : loop_(loop), descriptor_(descriptor), on_ready_(std::move(on_ready)) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { stop(); }

  void want(Readiness wanted) noexcept;
  void stop() noexcept;
  /// Has the loop report it readable once more without asking the system. By then the next request has gone out, and
  /// its reply is often there already.
  void expect_more_input() noexcept;

 private:
  friend class Loop;
  Loop& loop_;
  int descriptor_;
  std::function<void(Readiness)> on_ready_;
  Readiness wanted_{};
  Watch** place_in_poll_ = nullptr;
};

/// Work that runs off a loop because it may block. Each kind has a queue of its own, so that none can starve another
/// that it waits for.
enum class WorkKind : std::uint8_t {
  result,    ///< The callback of `then`, or a resumed coroutine.
  event,     ///< Progress, notifications and reports.
  handler,   ///< An answer that a server or a call waits for.
  library,   ///< Parley's own: a slow schema, a token store, a name lookup.
  executor,  ///< Handing a callback to the application's executor.
};

/// Where the logic and I/O of one connection run, a job at a time, so that none of it needs a lock. "On the loop" means
/// inside one of its jobs, on whichever thread drives it just then. A job must neither block nor throw.
class Loop : public std::enable_shared_from_this<Loop> {
 public:
  virtual ~Loop() = default;

  /// The loop that this thread is on, or null.
  [[nodiscard]] static Loop* current() noexcept;
  /// The frame cache of that loop, or null.
  [[nodiscard]] static FrameCache* current_frames() noexcept;
  /// A loop for one more connection. On a loop, it is that one's `sibling`.
  [[nodiscard]] static std::shared_ptr<Loop> create();
  /// The time after a delay, which may be as long as `milliseconds::max()`.
  [[nodiscard]] static TimePoint after(TimePoint start, std::chrono::milliseconds delay) noexcept;

  // From any thread.
  [[nodiscard]] virtual TimePoint now() const = 0;
  [[nodiscard]] bool running_here() const noexcept { return current() == this; }
  /// Whether this process is a fork of the one that made the loop. If so, nothing else may be called.
  [[nodiscard]] virtual bool inherited() const noexcept { return false; }
  /// The thread that waits for what no watch can, such as a process's exit. Null for a loop without threads.
  [[nodiscard]] virtual Reactor* reactor() const noexcept { return nullptr; }
  /// Runs a job on the loop, soon, in order, and never before returning.
  virtual void post(Job job) = 0;
  /// Like `post`, for a caller who is likely to `wait` next. The job may run before this returns, or be held for a
  /// moment so that a burst of them shares one write.
  virtual void submit(Job job) { post(std::move(job)); }
  /// Nobody is going to `wait`, so the loop should go on by itself now.
  virtual void run_in_background() {}
  virtual void run_outside(WorkKind kind, Job job) = 0;
  /// Off every loop: blocks until a job on this one has set `done`, or the deadline has come.
  virtual void wait(const std::atomic<bool>& done, TimePoint deadline) = 0;

  // On the loop.
  /// Runs a job after the present one, before the loop next waits.
  void defer(Job job) {
    assert(running_here());
    deferred_.push_back(std::move(job));
  }
  /// Reports no input until each hold has been released, so that the other side has to wait. Timers and writes go on.
  void hold_input() noexcept { ++input_holds_; }
  void release_input() noexcept { --input_holds_; }
  /// For input that does not come through a watch, which must hold itself back.
  [[nodiscard]] bool holds_input() const noexcept { return input_holds_ != 0; }
  /// The connection is over for good, so the loop should keep nothing ready for a next call.
  void retire() noexcept { retired_ = true; }
  /// Room to read into, whose content lasts until the present job ends.
  [[nodiscard]] std::span<char> read_buffer();

 protected:
  /// Marks this thread as the one on the loop.
  class Presence {
   public:
    explicit Presence(Loop& loop) noexcept;
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;
    ~Presence();
  };

  /// A loop on the same clock and threads.
  [[nodiscard]] virtual std::shared_ptr<Loop> sibling() = 0;

  // For whoever drives the loop. Those that return `bool` say whether anything ran.
  void run_deferred() noexcept;
  bool run_due_timers(TimePoint present) noexcept;
  bool run_expected_input() noexcept;
  /// Waits for the watches, for `timeout` at most, and reports those that are ready.
  bool run_ready_watches(Poller& poller, std::chrono::milliseconds timeout) noexcept;
  [[nodiscard]] bool retired() const noexcept { return retired_; }
  [[nodiscard]] bool has_deferred() const noexcept { return !deferred_.empty(); }
  [[nodiscard]] std::optional<TimePoint> next_timer() const noexcept;
  /// What the watches wait for. It lasts until the next call.
  [[nodiscard]] std::span<Interest> interests();
  void free_buffers() noexcept {
    read_buffer_.reset();
    frames_.clear();
  }

 private:
  friend class Timer;
  friend class Watch;

  [[nodiscard]] bool is_heard(const Watch& watch) const noexcept { return input_holds_ == 0 || watch.wanted_.write; }

  boost::intrusive::multiset<Timer, boost::intrusive::constant_time_size<false>> timers_;
  boost::intrusive::list<Watch, boost::intrusive::constant_time_size<false>> watches_;
  Watch* expects_input_ = nullptr;
  std::size_t input_holds_ = 0;
  bool retired_ = false;
  std::vector<Interest> interests_;
  std::vector<Watch*> polled_;  ///< A watch that stops takes itself out.
  std::vector<Job> deferred_;
  std::vector<Job> running_;
  FrameCache frames_;
  std::unique_ptr<char[]> read_buffer_;  // NOLINT(*-avoid-c-arrays): a container would touch every page.
};

}  // namespace parley::internal
