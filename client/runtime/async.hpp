#pragma once

#include <boost/intrusive/list.hpp>
#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "client/base/on_exit.hpp"
#include "client/runtime/loop.hpp"

// Coroutines for logic that runs on the loop. Destroying one cancels it: its locals and whatever it awaits clean up in
// their destructors. Never destroy one from inside itself.
//
// g++ 12 destroys some temporaries of a `co_await` expression twice. Inside such an expression, build no aggregate,
// brace list or lambda, and use no `?:`, `&&` or `||`: name the value first. Keep `co_await` out of conditions.
namespace parley::internal {

template <class T>
struct AsyncValue {
  std::optional<T> value;
  void return_value(T&& result) { value.emplace(std::move(result)); }
  void return_value(const T& result) { value.emplace(result); }
  T&& take() { return std::move(*value); }
};
template <>
struct AsyncValue<void> {
  void return_void() noexcept {}
  void take() noexcept {}
};

/// A coroutine that starts when it is awaited or started.
template <class T = void>
class [[nodiscard]] Async {
 public:
  struct promise_type : AsyncValue<T> {  // NOLINT(readability-identifier-naming)
    std::exception_ptr error;
    Job on_done;

    struct Finish : std::suspend_always {
      // The job may destroy this coroutine, so it is moved out first.
      void await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
        if (const Job done = std::move(self.promise().on_done)) done();
      }
    };
    static void* operator new(std::size_t bytes) { return FrameCache::take(Loop::current_frames(), bytes); }
    static void operator delete(void* frame, std::size_t bytes) noexcept {
      FrameCache::give(Loop::current_frames(), frame, bytes);
    }

    Async get_return_object() noexcept { return Async(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { error = std::current_exception(); }
  };

  Async() = default;
  Async(Async&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
  Async& operator=(Async other) noexcept {
    std::swap(coroutine_, other.coroutine_);
    return *this;
  }
  ~Async() {
    if (coroutine_) coroutine_.destroy();
  }

  /// Runs it up to its first wait. `on_done` runs when it ends, and may destroy this object.
  void start(Job on_done = {}) {
    coroutine_.promise().on_done = std::move(on_done);
    coroutine_.resume();
  }
  /// Whether it exists and has not ended.
  [[nodiscard]] bool running() const noexcept { return coroutine_ && !coroutine_.done(); }
  /// Once it has ended: the value, to be moved from while this object lasts, or the exception.
  std::add_rvalue_reference_t<T> result() {
    if (coroutine_.promise().error) std::rethrow_exception(coroutine_.promise().error);
    return coroutine_.promise().take();
  }

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  // One that ends without waiting returns here, so that a long run of such awaits does not deepen the stack.
  bool await_suspend(std::coroutine_handle<> awaiting) {
    coroutine_.resume();
    if (coroutine_.done()) return false;
    coroutine_.promise().on_done = awaiting;
    return true;
  }
  T await_resume() { return result(); }

 private:
  explicit Async(std::coroutine_handle<promise_type> coroutine) noexcept : coroutine_(coroutine) {}
  std::coroutine_handle<promise_type> coroutine_;
};

/// Wakes the one coroutine that awaits it. If none does, the next await returns at once.
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  /// Resumes the waiter before it returns, so the signal and its owner may be gone by then.
  void raise() {
    raised_ = true;
    if (waiter_) std::exchange(waiter_, nullptr).resume();
  }

  auto operator co_await() noexcept {
    struct Awaiter {
      Signal& signal;
      explicit Awaiter(Signal& awaited) noexcept : signal(awaited) {}
      Awaiter(const Awaiter&) = delete;
      ~Awaiter() { signal.waiter_ = nullptr; }
      [[nodiscard]] bool await_ready() const noexcept { return signal.raised_; }
      void await_suspend(std::coroutine_handle<> waiter) const noexcept { signal.waiter_ = waiter; }
      void await_resume() const noexcept { signal.raised_ = false; }
    };
    return Awaiter(*this);
  }

 private:
  std::coroutine_handle<> waiter_;
  bool raised_ = false;
};

/// Wakes every coroutine that awaits it.
class Broadcast {
  struct Waiter : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
    Signal signal;
  };
  using Waiters = boost::intrusive::list<Waiter, boost::intrusive::constant_time_size<false>>;

 public:
  /// Ends at the next `raise`.
  Async<> next() {
    Waiter waiter;
    waiters_.push_back(waiter);
    co_await waiter.signal;
  }

  /// Resumes the waiters, in order, before it returns.
  void raise() {
    Waiters woken;
    woken.swap(waiters_);
    while (!woken.empty()) {
      Waiter& waiter = woken.front();
      waiter.unlink();
      waiter.signal.raise();
    }
  }

 private:
  Waiters waiters_;
};

/// Ends after the delay.
inline Async<> sleep_for(Loop& loop, std::chrono::milliseconds delay) {
  Signal elapsed;
  Timer timer(loop);
  timer.start(delay, [&elapsed] { elapsed.raise(); });
  co_await elapsed;
}

/// Runs these side by side, and ends when all have. Then it throws the first one's error, if any failed.
inline Async<> when_all(std::vector<Async<>> parts) {
  Signal all_ended;
  std::size_t running = parts.size();
  for (Async<>& part : parts)
    part.start([&] {
      if (--running == 0) all_ended.raise();
    });
  if (running != 0) co_await all_ended;
  for (Async<>& part : parts) part.result();
}

}  // namespace parley::internal
