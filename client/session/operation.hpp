#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string>
#include <string_view>

#include "client/base/text.hpp"
#include "client/runtime/running_call.hpp"
#include "parley/fields.hpp"
#include "parley/methods.hpp"

namespace parley::internal {

class Session;

/// The error of a lost connection, as it applies to a call that never got to send. Others are returned as they are.
std::exception_ptr as_unsent(const std::exception_ptr& why, std::string_view advice = {});

/// One call of a session, from `_async` to its result. Its body may send any number of requests. The operation adds
/// what every such call has: time limits, progress, and errors that hold no secret.
class Operation : public RunningCall {
 public:
  enum class Role : std::uint8_t {
    call,
    background,  ///< Housekeeping, which `Limits::calls` must not refuse.
    connection,  ///< One attempt to connect, which calls wait for.
    lifecycle,   ///< `connect` or `close`. It has no clocks and outlasts the calls. Cancelling it closes the client.
  };

  Operation(const std::shared_ptr<Session>& session, std::string_view label, CallOptions&& options, Role role);

  // From any thread.
  void wait() final;
  void cancel() final;

  // On the loop.
  [[nodiscard]] Session& session() const noexcept { return session_; }
  [[nodiscard]] const CallOptions& options() const noexcept { return options_; }
  /// What the interceptor captured on the caller's thread.
  [[nodiscard]] const std::shared_ptr<void>& context() const noexcept { return context_; }
  /// Unique in the session, and the call's progress token.
  [[nodiscard]] std::int64_t id() const noexcept { return id_; }

  /// Waits between two requests. That silence is ours, so the idle clock starts after it.
  Async<> sleep(Duration time);
  /// A further request means that the one before it was answered.
  void on_request(const Method& method) {
    // A listing on the way to a tool call is not what the caller asked for.
    may_have_run_ |= method.kind != MethodKind::cacheable || method.name == label();
    if (std::exchange(has_sent_, true)) restart_idle_clock();
  }
  /// Stops both clocks until each pause has had its resume.
  void pause();
  void resume();
  void on_progress(const Json& params);
  /// From now on, an error of this call names the task.
  void set_task(std::string_view id) { task_id_ = id; }

  /// Reports a fault of the server's, and in strict mode throws it.
  void tolerate(DiagnosticKind kind, std::string message) const;

  /// Reads a wire type as tolerantly as possible. Throws `ProtocolError` if it is unusable.
  template <class T>
  T decode(const Json& json) const {
    auto value = T();
    run_decoder([&](detail::Decoder& decoder) { return decoder.read(json, value, {}); });
    return value;
  }
  void run_decoder(const auto& read) const {
    detail::Decoder decoder = tolerant_decoder();
    if (!read(decoder)) throw ProtocolError(describe(decoder.violation()));
  }

 private:
  friend class OpenOperations;

  /// The reports of progress on their way to the caller. Safe from any thread.
  struct ProgressReports {
    std::shared_ptr<CallbackLane> lane;
    CallbackScope scope{};
    std::atomic<bool> dropped{false};
    std::atomic<TimePoint> wanted_until{TimePoint::max()};
  };

  void on_begin() final;
  void on_cancel(std::exception_ptr error) final;
  void on_ending(bool aborted) final;
  void on_ended(std::exception_ptr& error) final;
  void deliver(Job result) final;

  [[nodiscard]] detail::Decoder tolerant_decoder() const;
  [[nodiscard]] std::string describe(const Violation& fault) const;
  [[nodiscard]] Duration timeout() const;
  [[nodiscard]] Duration idle_timeout() const;
  [[nodiscard]] bool wants_progress() const;
  void restart_idle_clock(Duration agreed = {});
  void set_timer();
  void on_timer();

  Session& session_;  ///< The pointer to its dispatcher keeps it alive.
  CallOptions options_;
  Role role_;
  std::int64_t id_ = 0;
  std::string task_id_;
  std::shared_ptr<void> context_;

  Timer timer_;
  TimePoint deadline_;
  TimePoint idle_deadline_;
  TimePoint paused_at_;
  std::size_t pauses_ = 0;
  bool has_clocks_ = false;
  bool has_sent_ = false;
  bool may_have_run_ = false;
  std::unique_ptr<ProgressReports> progress_;
};

/// A session's operations in flight, less those of its lifecycle. Use it only on the loop.
class OpenOperations {
 public:
  [[nodiscard]] Operation* find(std::int64_t id) const noexcept;
  /// Stops or restarts the clocks of all, those that begin later included.
  void set_paused(bool paused);
  /// Ends each, oldest first. One that has not sent its request is told so.
  void abort_all(const std::exception_ptr& why);

 private:
  friend class Operation;
  boost::unordered_flat_map<std::int64_t, Operation*> by_id_;
  std::int64_t last_id_ = 0;
  bool paused_ = false;
};

/// Keeps an operation's clocks stopped from `start` until it is destroyed.
class ClockPause {
 public:
  explicit ClockPause(Operation& operation) noexcept : operation_(operation) {}
  ClockPause(const ClockPause&) = delete;
  ClockPause& operator=(const ClockPause&) = delete;
  ~ClockPause() { stop(); }

  void start() {
    if (!std::exchange(started_, true)) operation_.pause();
  }
  void stop() {
    if (std::exchange(started_, false)) operation_.resume();
  }

 private:
  Operation& operation_;
  bool started_ = false;
};

/// From any thread: runs `body(operation, arguments...)` on the loop. The body must take its arguments by value.
template <class T, class... Parameters, class... Arguments>
std::shared_ptr<Operation> launch(const std::shared_ptr<Session>& session, std::string_view label,
                                  CallOptions&& options, Operation::Role role,
                                  Async<T> (*body)(Operation&, Parameters...), Arguments&&... arguments) {
  auto make_body = [body, ... kept = std::forward<Arguments>(arguments)](Operation& call) mutable {
    return body(call, std::move(kept)...);
  };
  auto operation = std::make_shared<CallOf<T, Operation, decltype(make_body)>>(std::move(make_body), session, label,
                                                                               std::move(options), role);
  operation->submit();
  return operation;
}

}  // namespace parley::internal
