#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <variant>

#include "client/runtime/callbacks.hpp"
#include "parley/call.hpp"

namespace parley::internal {

/// What a call of type `T` stores.
template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// The part of a `Call` that hands the result over, to a waiting thread or to a callback. A derived class stores the
/// value and knows how to cancel.
class Completion : public detail::Pending, public std::enable_shared_from_this<Completion> {
 public:
  /// The dispatcher must last as long as this object.
  explicit Completion(const Dispatcher& dispatcher) noexcept : dispatcher_(dispatcher) {}

  [[nodiscard]] bool ready() const noexcept final { return done_.load(std::memory_order_acquire); }
  void wait() override;
  void on_ready(Job callback) final;
  /// The same for Parley's own logic: the job runs on the loop, so it does not depend on the application's executor.
  void on_ready_on_loop(Job job) {
    deliver_on_loop_ = true;
    on_ready(std::move(job));
  }
  void claim() final;
  void* value() final;

 protected:
  /// On the loop, once: ends the call, with the stored value unless there is an error.
  void finish(std::exception_ptr error);
  virtual void* stored_value() = 0;
  /// Runs the callback of `then`.
  virtual void deliver(Job callback) { dispatcher_.dispatch(std::move(callback)); }

 private:
  void meet();

  const Dispatcher& dispatcher_;
  std::exception_ptr error_;
  Job callback_;
  std::shared_ptr<Completion> until_delivered_;
  std::atomic<bool> done_{false};
  std::atomic<bool> claimed_{false};
  std::atomic<bool> one_has_come_{false};
  bool deliver_on_loop_ = false;
};

}  // namespace parley::internal
