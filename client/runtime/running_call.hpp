#pragma once

#include <atomic>
#include <memory>
#include <stop_token>
#include <string_view>

#include "client/runtime/async.hpp"
#include "client/runtime/callbacks.hpp"
#include "parley/call.hpp"

namespace parley::internal {

/// What stands behind every `Call`: a coroutine on a loop, and the hand-over of its result to a waiting thread or a
/// callback. Cancelling destroys the coroutine, whose destructors undo what it began.
class RunningCall : public detail::Pending, public std::enable_shared_from_this<RunningCall> {
 public:
  /// `label` is static text that names the call in errors. Throws `UsageError` in a forked child.
  RunningCall(std::shared_ptr<Dispatcher> dispatcher, std::string_view label, std::stop_token stop);

  // From any thread.
  /// Starts it. It keeps itself alive until it has ended.
  void submit();
  [[nodiscard]] bool ready() const noexcept final { return done_.load(std::memory_order_acquire); }
  void wait() override;
  [[nodiscard]] bool wait_for(Duration limit) final;
  void cancel() override;
  void on_ready(Job callback) final;
  /// The same for Parley's own logic: the job is posted to `loop`, so it does not depend on the application's executor.
  void on_ready_post(std::shared_ptr<Loop> loop, Job job);
  void claim() final;
  void* value() final;

  [[nodiscard]] Loop& loop() const noexcept { return dispatcher_->loop(); }
  [[nodiscard]] std::string_view label() const noexcept { return label_; }

  /// On the loop: ends the call with this error, unless it has ended. Never from inside its own body.
  void abort(std::exception_ptr error);

 protected:
  // On the loop.
  /// Comes before the body starts. What it throws ends the call.
  virtual void on_begin() {}
  /// The caller has cancelled.
  virtual void on_cancel(std::exception_ptr error) { abort(std::move(error)); }
  /// The call is over, and `drop_body` comes next.
  virtual void on_ending(bool /*aborted*/) {}
  /// The body is gone. This may change the error that the caller gets.
  virtual void on_ended(std::exception_ptr& /*error*/) {}
  virtual void start_body() = 0;
  virtual void drop_body() noexcept = 0;
  void end(std::exception_ptr error, bool aborted);

  // From any thread.
  virtual void* stored_value() = 0;
  /// Dispatches the job that runs the callback of `then`.
  virtual void deliver(Job result) { dispatcher_->dispatch(WorkKind::result, std::move(result)); }

 private:
  struct Canceller {
    RunningCall* call;
    void operator()() const { call->cancel(); }
  };

  void begin();
  void wait_until(TimePoint deadline);
  void deliver_if_both_came();
  [[nodiscard]] std::exception_ptr cancelled_error() const;

  const std::shared_ptr<Dispatcher> dispatcher_;
  const std::string_view label_;
  std::stop_token stop_;
  std::optional<std::stop_callback<Canceller>> on_stop_;
  std::shared_ptr<RunningCall> until_ended_;
  std::shared_ptr<RunningCall> until_delivered_;
  std::exception_ptr error_;
  Job callback_;
  std::shared_ptr<Loop> callback_loop_;
  std::atomic<bool> done_{false};
  std::atomic<bool> claimed_{false};
  std::atomic<bool> one_has_come_{false};
  bool begun_ = false;
};

/// A running call of the kind `Base`, with its body and its value. `make_body(call)` runs on the loop, whose frame
/// cache then serves the whole call.
template <class T, class Base, class MakeBody>
class CallOf final : public Base {
 public:
  template <class... Arguments>
  explicit CallOf(MakeBody make_body, Arguments&&... for_base)
      : Base(std::forward<Arguments>(for_base)...), make_body_(std::move(make_body)) {}

 private:
  void start_body() override {
    body_ = (*make_body_)(*this);
    make_body_.reset();
    body_.start([this] {
      std::exception_ptr error;
      try {
        if constexpr (std::is_void_v<T>) {
          body_.result();
        } else {
          value_.emplace(body_.result());
        }
      } catch (...) {
        error = std::current_exception();
      }
      this->end(std::move(error), false);
    });
  }
  void drop_body() noexcept override {
    make_body_.reset();
    body_ = {};
  }
  void* stored_value() override { return value_ ? &*value_ : nullptr; }

  std::optional<MakeBody> make_body_;
  Async<T> body_;
  std::optional<std::conditional_t<std::is_void_v<T>, std::monostate, T>> value_;
};

/// From any thread: runs a coroutine on the dispatcher's loop, as a call. The body must own its arguments.
template <class T>
Call<T> start_call(std::shared_ptr<Dispatcher> dispatcher, std::string_view label, Async<T> body,
                   std::stop_token stop = {}) {
  auto make_body = [body = std::move(body)](RunningCall& /*call*/) mutable { return std::move(body); };
  auto call = std::make_shared<CallOf<T, RunningCall, decltype(make_body)>>(std::move(make_body), std::move(dispatcher),
                                                                            label, std::move(stop));
  call->submit();
  return Call<T>(std::move(call));
}

/// Reaches the shared state of a call.
struct CallAccess {
  template <class T>
  static RunningCall& running(const Call<T>& call) noexcept {
    return static_cast<RunningCall&>(*call.pending_);
  }
  template <class T>
  static T take(const Call<T>& call) {
    return call.take_(*call.pending_);
  }
};

/// On `loop`: the result of a call, which may run on another loop. Destroying the coroutine cancels the call.
template <class T>
Async<T> result_of(Loop& loop, Call<T> call) {
  const auto ended = std::make_shared<Signal>();
  RunningCall& running = CallAccess::running(call);
  running.claim();
  running.on_ready_post(loop.shared_from_this(), [ended] { ended->raise(); });
  const OnExit abandon([&running] {
    if (!running.ready()) running.cancel();
  });
  Signal& signal = *ended;
  co_await signal;
  co_return CallAccess::take(call);
}

/// Throws `UsageError` in a forked child of the process that made the loop.
void refuse_if_inherited(const Loop& loop);

/// Gives up a reference without running a destructor, as a forked child must for what it has inherited.
void abandon_inherited(std::shared_ptr<const void> object) noexcept;

}  // namespace parley::internal
