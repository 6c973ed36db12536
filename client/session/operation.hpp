#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "client/base/text.hpp"
#include "client/runtime/async.hpp"
#include "client/runtime/completion.hpp"
#include "parley/fields.hpp"

namespace parley::internal {

class Session;

/// One call, from `_async` to its result. Its body is a coroutine that may send any number of requests. The operation
/// adds what every call has: time limits, cancellation and progress. All of these end it by destroying the body.
class Operation : public Completion {
 public:
  enum class Role : std::uint8_t {
    call,
    background,  ///< Housekeeping, which `Limits::calls` must not refuse.
    connection,  ///< One attempt to connect, which calls wait for.
    lifecycle,   ///< `connect` or `close`. It has no clocks and outlasts the calls. Cancelling it closes the client.
  };

  /// `label` is static text that names the call in errors.
  Operation(std::shared_ptr<Session> session, std::string_view label, CallOptions&& options, Role role);

  // From any thread.
  void submit();
  void wait() final;
  void cancel() final;

  // On the loop.
  [[nodiscard]] Session& session() const noexcept { return *session_; }
  [[nodiscard]] const CallOptions& options() const noexcept { return options_; }
  /// Unique in the session, and the call's progress token.
  [[nodiscard]] std::int64_t id() const noexcept { return id_; }
  [[nodiscard]] Role role() const noexcept { return role_; }
  /// Ends the call with this error. Never from inside its own body.
  void abort(std::exception_ptr error);
  /// Waits between two requests. That silence is ours, so the idle clock starts after it.
  Async<> sleep(Duration time);
  /// A further request means that the one before it was answered.
  void on_request() {
    if (std::exchange(has_sent_, true)) restart_idle_clock();
  }
  /// Stops both clocks until each pause has had its resume.
  void pause();
  void resume();
  void on_progress(const Json& params);

  /// Reports a fault of the server's, and in strict mode throws it.
  void tolerate(DiagnosticKind kind, std::string message) const;
  /// Reads a wire type as tolerantly as possible. Throws `ProtocolError` if it is unusable.
  template <class T>
  T decode(const Json& json) const {
    auto value = T();
    detail::Decoder decoder = tolerant_decoder();
    if (!decoder.read(json, value, {})) throw ProtocolError(describe(decoder.violation()));
    return value;
  }

 protected:
  virtual void start_body() = 0;
  virtual void drop_body() noexcept = 0;
  void end(std::exception_ptr error);

 private:
  struct Canceller {
    Operation* operation;
    void operator()() const { operation->cancel(); }
  };
  void begin();
  [[nodiscard]] detail::Decoder tolerant_decoder() const;
  void restart_idle_clock(Duration agreed = {});
  void set_timer();
  void on_timer();
  void deliver(Job callback) final;
  [[nodiscard]] std::string describe(const Violation& fault) const;
  [[nodiscard]] Duration timeout() const;
  [[nodiscard]] Duration idle_timeout() const;

  std::shared_ptr<Session> session_;
  std::string_view label_;
  CallOptions options_;
  Role role_;
  std::int64_t id_ = 0;
  std::shared_ptr<Completion> until_ended_;
  std::optional<std::stop_callback<Canceller>> on_stop_;

  Timer timer_;
  TimePoint deadline_;
  TimePoint idle_deadline_;
  TimePoint paused_at_;
  std::size_t pauses_ = 0;
  bool has_sent_ = false;
  bool begun_ = false;
  std::exception_ptr early_abort_;

  struct ProgressLane {
    std::shared_ptr<CallbackLane> lane;
    CallbackScope scope{};
  };
  std::unique_ptr<ProgressLane> progress_;
};

/// An operation with its body and its value.
template <class T>
class TypedOperation final : public Operation {
 public:
  using Operation::Operation;
  Async<T> body;

 private:
  void start_body() override {
    body.start([this] {
      std::exception_ptr error;
      try {
        if constexpr (std::is_void_v<T>) {
          body.result();
        } else {
          value_.emplace(body.result());
        }
      } catch (...) {
        error = std::current_exception();
      }
      end(std::move(error));
    });
  }
  void drop_body() noexcept override { body = {}; }
  void* stored_value() override { return value_ ? &*value_ : nullptr; }

  std::optional<Stored<T>> value_;
};

/// From any thread: runs `body(operation, arguments...)` on the loop. The body must take its arguments by value.
template <class T, class... Parameters, class... Arguments>
std::shared_ptr<Operation> launch(std::shared_ptr<Session> session, std::string_view label, CallOptions&& options,
                                  Operation::Role role, Async<T> (*body)(Operation&, Parameters...),
                                  Arguments&&... arguments) {
  auto operation = std::make_shared<TypedOperation<T>>(std::move(session), label, std::move(options), role);
  operation->body = body(*operation, std::forward<Arguments>(arguments)...);
  operation->submit();
  return operation;
}

}  // namespace parley::internal
