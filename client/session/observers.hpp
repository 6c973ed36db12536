#pragma once

#include <atomic>
#include <memory>

#include "client/runtime/callbacks.hpp"
#include "parley/options.hpp"
#include "parley/secrets.hpp"

namespace parley::internal {

/// A client's way to the application: it holds the options, runs their callbacks in the promised order, and keeps the
/// endpoint's secrets out of what it reports. Safe from any thread, except where it says otherwise.
class Observers : public std::enable_shared_from_this<Observers> {
 public:
  static std::shared_ptr<Observers> create(std::shared_ptr<Loop> loop, ClientOptions options, const Secrets& secrets);
  Observers(std::shared_ptr<Loop> loop, ClientOptions options, const Secrets& secrets);

  [[nodiscard]] const ClientOptions& options() const noexcept { return options_; }
  [[nodiscard]] const Secrets& secrets() const noexcept { return secrets_; }
  [[nodiscard]] Loop& loop() const noexcept { return dispatcher_->loop(); }
  [[nodiscard]] const std::shared_ptr<Dispatcher>& dispatcher() const noexcept { return dispatcher_; }
  [[nodiscard]] std::shared_ptr<CallbackLane> new_lane() const;

  /// An error as the application may see it: with the server's name, and without secrets.
  [[nodiscard]] std::exception_ptr reportable(std::exception_ptr error) const {
    return with_server_name(secrets_.redact_error(std::move(error)), options_.name);
  }
  /// What a diagnostic about the server becomes in strict mode. Null otherwise.
  [[nodiscard]] std::exception_ptr strict_error(const Diagnostic& diagnostic) const;
  void diagnostic(Diagnostic diagnostic);
  void trace(Direction direction, std::string_view message) {
    if (options_.on_trace) queue_trace(direction, message);
  }
  /// On the loop: a piece of the server's stderr, and the end of it.
  void server_output(std::string_view text);
  void server_output_ended();

  /// Queues a callback behind the notifications before it. Returns false if it was dropped for lack of room.
  bool notify(Job callback, std::size_t bytes) { return queue(*notifications_, std::move(callback), bytes); }
  /// The same on another lane.
  bool queue(CallbackLane& lane, Job callback, std::size_t bytes);
  /// Runs a handler beside all others.
  void run_handler(Job handler);
  /// How many of those are queued or running.
  [[nodiscard]] std::size_t open_handlers() const noexcept { return open_handlers_; }

  /// Lets queued callbacks run, for a bounded time, starts none after that, and waits for those that are running.
  void close();

 private:
  void queue_trace(Direction direction, std::string_view message);
  void queue_output(std::string text);

  const ClientOptions options_;
  const Secrets secrets_;
  RedactingStream output_;
  const std::shared_ptr<Dispatcher> dispatcher_;
  const std::shared_ptr<CallbackLane> reports_;
  const std::shared_ptr<CallbackLane> notifications_;
  std::atomic<bool> dropping_{false};
  std::atomic<std::size_t> open_handlers_{0};
};

}  // namespace parley::internal
