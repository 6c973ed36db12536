#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "client/runtime/callbacks.hpp"
#include "parley/options.hpp"

namespace parley::internal {

/// A client's way to the application: it holds the options, and runs their callbacks in the promised order. Safe from
/// any thread.
class Observers : public std::enable_shared_from_this<Observers> {
 public:
  static std::shared_ptr<Observers> create(Loop& loop, ClientOptions options);
  Observers(Loop& loop, ClientOptions options);

  [[nodiscard]] const ClientOptions& options() const noexcept { return options_; }
  [[nodiscard]] const Dispatcher& dispatcher() const noexcept { return *dispatcher_; }
  [[nodiscard]] std::shared_ptr<CallbackLane> new_lane() const;

  /// What a diagnostic about the server becomes in strict mode. Null otherwise.
  [[nodiscard]] std::exception_ptr strict_error(const Diagnostic& diagnostic) const;
  void diagnostic(Diagnostic diagnostic);
  void trace(Direction direction, std::string_view message) {
    if (options_.on_trace) queue_trace(direction, message);
  }
  void server_output(std::string text);

  /// Queues a callback behind the notifications before it. Returns false if it was dropped for lack of room.
  bool notify(Job callback, std::size_t bytes) { return queue(*notifications_, std::move(callback), bytes); }
  /// The same on another lane.
  bool queue(CallbackLane& lane, Job callback, std::size_t bytes);
  /// Runs a callback beside all others.
  void run(Job callback);
  /// How many of those have not returned yet.
  [[nodiscard]] std::size_t running() const noexcept { return running_; }

  /// Lets queued callbacks finish, for a bounded time, and starts none after that.
  void close();

 private:
  void queue_trace(Direction direction, std::string_view message);
  Job scoped(Job callback);

  ClientOptions options_;
  std::shared_ptr<Dispatcher> dispatcher_;
  std::shared_ptr<CallbackLane> reports_;
  std::shared_ptr<CallbackLane> notifications_;
  CallbackScope scope_;
  std::atomic<bool> dropping_{false};
  std::atomic<std::size_t> running_{0};
};

}  // namespace parley::internal
