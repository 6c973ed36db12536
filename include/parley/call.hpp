#pragma once

#include "parley/language.hpp"
// That comes first, because <coroutine> has its own complaint about an older standard.
#include <chrono>
#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "parley/error.hpp"
#include "parley/json.hpp"
#include "parley/transport.hpp"

namespace parley {

struct Tool;
template <class Result>
class Reply;
namespace detail {
class DefinitionCheck;
}

/// The unit of every timeout.
using Duration = std::chrono::milliseconds;

/// How far a call has come.
struct Progress {
  double progress = 0;
  std::optional<double> total{};
  std::optional<std::string> message{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.ignore("progressToken");
    field("progress", progress);
    field("total", total);
    field("message", message);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Options of one call. Those left unset come from `ClientOptions`.
struct CallOptions {
  std::optional<Duration> timeout{};       ///< The total.
  std::optional<Duration> idle_timeout{};  ///< Restarts on progress, and on each reply within the call.
  std::stop_token stop{};                  ///< Cancels the call.
  /// Runs as a callback, in order, and never after the result is delivered. What is still queued when the call is
  /// cancelled or its time is up is dropped.
  std::function<void(const Progress&)> on_progress{};
  Json meta{};                ///< Added to the request's `_meta`: `traceparent`, for example.
  Headers headers{};          ///< Added to the request over HTTP.
  bool bypass_cache = false;  ///< Ask the server even if a fresh result is cached.
  bool repeatable = false;    ///< Send it again after a lost connection, even though it may have run.
  std::optional<bool> check_arguments{};
  std::optional<bool> check_result{};  ///< Set to true here, it looks the definition up if that is unknown.
  /// For a tool call: runs as a handler once the arguments have been checked, and nothing is sent before it answers
  /// true. False fails the call with a `RefusedError`, and a definition that changes meanwhile with a `CancelledError`.
  std::function<void(const Tool& tool, const Json& arguments, Reply<bool> reply)> approve{};
  Json tag =
      nullptr;  ///< The caller's own label for the call, for an interceptor or a hub's approval. It is never sent.
  /// Set by generated proxies and by the hub.
  std::shared_ptr<detail::DefinitionCheck> check_definition{};
};

namespace internal {
struct CallAccess;
}

namespace detail {

/// What a `Call` shares with the library.
class Pending {
 public:
  virtual ~Pending() = default;
  [[nodiscard]] virtual bool ready() const noexcept = 0;
  /// Blocks until the call has ended.
  virtual void wait() = 0;
  [[nodiscard]] virtual bool wait_for(Duration limit) = 0;
  virtual void cancel() = 0;
  /// Runs `callback` once the call has ended, never on the I/O loop.
  virtual void on_ready(std::function<void()> callback) = 0;
  /// Reserves the result for one consumer. Throws `UsageError` the second time.
  virtual void claim() = 0;
  /// The address of the value of a call that has ended. Throws the call's error instead, if it failed.
  virtual void* value() = 0;
};

template <class T>
T take_value(Pending& pending) {
  [[maybe_unused]] void* value = pending.value();
  if constexpr (!std::is_void_v<T>) return std::move(*static_cast<T*>(value));
}

/// Takes the value out of a call that has ended, as the type that its `Call` promises.
template <class T>
using Take = std::function<T(Pending&)>;

}  // namespace detail

/// How a call ended, as `Call::then` hands it over. It owns the value or the error.
template <class T>
class Outcome {
 public:
  Outcome(detail::Pending& pending, const detail::Take<T>& take) {
    try {
      if constexpr (std::is_void_v<T>) {
        take(pending);
      } else {
        value_.emplace(take(pending));
      }
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  /// True when the call succeeded.
  explicit operator bool() const noexcept { return !error_; }
  /// Moves the value out, or throws the error.
  T get() {
    if (error_) std::rethrow_exception(error_);
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }
  /// The error, or a null pointer.
  [[nodiscard]] std::exception_ptr error() const noexcept { return error_; }

 private:
  std::optional<std::conditional_t<std::is_void_v<T>, std::monostate, T>> value_;
  std::exception_ptr error_;
};

/// A call in flight. It ends exactly once, and its result goes to one of `get`, `then` or `co_await`. Copies refer to
/// the same call, and any thread may use them. Dropping every copy does not cancel it. It may outlive its client, whose
/// closing fails it with a `ConnectionError`.
template <class T>
class [[nodiscard]] Call {
 public:
  explicit Call(std::shared_ptr<detail::Pending> pending, detail::Take<T> take = detail::take_value<T>)
      : pending_(std::move(pending)), take_(std::move(take)) {}

  /// Waits for the result, and returns it or throws the error.
  T get() {
    pending_->claim();
    pending_->wait();
    return take_(*pending_);
  }
  /// The same, and cancels the call if `stop` is requested meanwhile.
  T get(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { cancel(); });
    return get();
  }

  /// Runs `callback(Outcome<T>)` once the call has ended, on the client's executor or a thread of Parley's.
  template <std::invocable<Outcome<T>> Callback>
  void then(Callback callback) {
    pending_->claim();
    // Shared, so that the callback may be move-only. The call keeps itself alive until it has run.
    pending_->on_ready(
        [pending = pending_.get(), take = take_, shared = std::make_shared<Callback>(std::move(callback))] {
          (*shared)(Outcome<T>(*pending, take));
        });
  }

  /// Waits for the call to end, for `limit` at most, and returns whether it has. The call goes on either way.
  [[nodiscard]] bool wait_for(Duration limit) const { return pending_->wait_for(limit); }

  /// Ends the call with a `CancelledError` and tells the server, unless it has ended already.
  void cancel() const { pending_->cancel(); }
  /// Whether `get` would return at once.
  [[nodiscard]] bool ready() const noexcept { return pending_->ready(); }

  /// The same call, with its value passed through `Convert` by whoever takes the result.
  template <auto Convert>
  auto as() && {
    auto convert = [take = std::move(take_)](detail::Pending& pending) { return Convert(take(pending)); };
    return Call<decltype(convert(*pending_))>(std::move(pending_), std::move(convert));
  }

  /// Resumes the coroutine where `then` would run its callback.
  auto operator co_await() & { return Awaiter{*this}; }
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
  /// g++ 12 frees temporaries of an awaited expression twice. Write `auto call = ...; co_await call;`.
  void operator co_await() && = delete;
#else
  auto operator co_await() && { return Awaiter{*this}; }
#endif

 private:
  friend struct internal::CallAccess;
  struct Awaiter {
    Call& call;
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<> coroutine) const {
      // The coroutine may resume, and drop the call, before `on_ready` returns.
      const auto pending = call.pending_;
      pending->claim();
      pending->on_ready(coroutine);
    }
    T await_resume() const { return call.take_(*call.pending_); }
  };

  std::shared_ptr<detail::Pending> pending_;
  detail::Take<T> take_;
};

}  // namespace parley
