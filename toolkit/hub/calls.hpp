// How a hub makes calls of its own, and waits on the loop for those of its clients.
#pragma once

#include <memory>
#include <utility>

#include "client/runtime/async.hpp"
#include "client/runtime/completion.hpp"

namespace parley::internal {

/// Reaches the shared state of a call.
struct CallAccess {
  template <class T>
  static const std::shared_ptr<detail::Pending>& pending(const Call<T>& call) noexcept {
    return call.pending_;
  }
};

/// On the loop: the result of a client's call. Destroying the coroutine cancels the call.
template <class T>
Async<T> result_of(Call<T> call) {
  const auto ended = std::make_shared<Signal>();
  const std::shared_ptr<detail::Pending> pending = CallAccess::pending(call);
  dynamic_cast<Completion&>(*pending).on_ready_on_loop([ended] { ended->raise(); });
  const OnExit abandon([&pending] {
    if (!pending->ready()) pending->cancel();
  });
  Signal& signal = *ended;
  co_await signal;
  co_return detail::take_value<T>(*pending);
}

/// A call without a value, which the hub ends.
class Latch : public Completion {
 public:
  explicit Latch(std::shared_ptr<const Dispatcher> dispatcher) noexcept
      : Completion(*dispatcher), owner_(std::move(dispatcher)) {}

  /// On the loop. The first one counts.
  virtual void end(std::exception_ptr error) {
    if (!ready()) finish(std::move(error));
  }
  /// From any thread.
  void end_soon(std::exception_ptr error) {
    owner_->loop.post([self = std::static_pointer_cast<Latch>(shared_from_this()), error = std::move(error)]() mutable {
      self->end(std::move(error));
    });
  }
  void cancel() override { end_soon(std::make_exception_ptr(CancelledError("the call was cancelled"))); }

 private:
  void* stored_value() final { return nullptr; }

  std::shared_ptr<const Dispatcher> owner_;
};

}  // namespace parley::internal
