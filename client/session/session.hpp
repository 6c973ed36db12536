#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "client/base/backoff.hpp"
#include "client/session/cache.hpp"
#include "client/session/channel.hpp"
#include "client/session/era.hpp"
#include "client/session/gate.hpp"
#include "client/session/negotiation.hpp"
#include "client/session/operation.hpp"
#include "client/session/server_requests.hpp"
#include "client/session/subscriptions.hpp"
#include "client/session/tool_catalog.hpp"
#include "parley/client.hpp"

namespace parley::internal {

/// What stands behind a `Client`: the calls in flight, and a connection that it makes again when it may.
class Session final : public Channel::Listener, public std::enable_shared_from_this<Session> {
 public:
  Session(std::shared_ptr<Loop> loop, Endpoint endpoint, ClientOptions options);

  // From any thread.
  [[nodiscard]] Loop& loop() const noexcept { return loop_; }
  [[nodiscard]] const Endpoint& endpoint() const noexcept { return endpoint_; }
  [[nodiscard]] const ClientOptions& options() const noexcept { return observers_->options(); }
  [[nodiscard]] Observers& observers() const noexcept { return *observers_; }
  [[nodiscard]] const Gate& gate() const noexcept { return gate_; }
  [[nodiscard]] bool connected() const noexcept { return connected_; }
  [[nodiscard]] bool closed() const noexcept { return closed_; }
  /// Whether a call may go ahead, now or after a reconnect that needs nobody's say.
  [[nodiscard]] bool recoverable() const noexcept { return connected_ || may_reconnect_ || attempt_under_way_; }

  /// Starts work that no caller waits for.
  template <class Body, class... Arguments>
  std::shared_ptr<Operation> run_in_background(std::string_view label, Body body, Arguments&&... arguments) {
    return launch(shared_from_this(), label, {}, Operation::Role::background, body,
                  std::forward<Arguments>(arguments)...);
  }

  // The rest only on the loop. First, what the latest negotiation gave.
  [[nodiscard]] const std::shared_ptr<Channel>& channel() const noexcept { return channel_; }
  [[nodiscard]] Revision revision() const noexcept { return revision_; }
  [[nodiscard]] const Era& era() const noexcept { return era_of(revision_); }
  [[nodiscard]] const RequestMeta& request_meta() const noexcept { return request_meta_; }
  /// Counts negotiations.
  [[nodiscard]] std::uint64_t epoch() const noexcept { return epoch_; }
  void set_log_level(LogLevel level);

  ResultCache& cache() noexcept { return cache_; }
  ToolCatalog& tool_catalog() noexcept { return tool_catalog_; }
  Catalog<Json>& prompt_catalog() noexcept { return prompt_catalog_; }
  Catalog<Json>& template_catalog() noexcept { return template_catalog_; }
  Subscriptions& subscriptions() noexcept { return subscriptions_; }
  ServerRequests& server_requests() noexcept { return server_requests_; }
  OpenOperations& operations() noexcept { return operations_; }
  /// When the present batch of schema checks must leave the loop.
  std::optional<TimePoint>& check_deadline() noexcept { return check_deadline_; }
  /// Whether a handler can get a request from the server.
  [[nodiscard]] bool server_may_ask() const noexcept { return server_may_ask_; }
  /// Forgets what a notification of this kind makes stale.
  void invalidate(Action watched, const Json& params);

  /// Returns once there is a connection, making one if that is allowed. Otherwise throws why there is none.
  Async<> until_connected(const Operation& operation);
  /// Makes a new connection, whatever the state of the old one.
  Async<> reconnect(const Operation& operation);
  /// The operation whose role is `connection` has ended.
  void connecting_ended(const std::exception_ptr& error);
  /// The server no longer honours what this negotiation agreed.
  void expire(std::uint64_t epoch);
  /// Ends every call with this error, and the connection for good.
  void close(const std::exception_ptr& why);
  Async<> until_shut_down();

 private:
  static Async<> establish(Operation& operation, Duration delay);
  Async<ServerDescription> open_and_negotiate(const Operation& operation);
  void open_channel();
  void record(ServerDescription server);
  Async<> until_ready();
  Async<> restore(Operation& operation);
  void start_connecting(Duration delay);
  void disconnect(const std::exception_ptr& why);
  void report_disconnect(const std::exception_ptr& why);

  void on_request(const Json& id, std::string_view method, const Json& params, std::optional<RequestId> cause) override;
  void on_notification(std::string_view method, const Json& params) override;
  void on_expired() override { expire(epoch_); }
  void on_waiting_for_person(bool waiting) override { operations_.set_paused(waiting); }
  void on_lost(const std::exception_ptr& why) override;
  void on_shut_down() override;

  Loop& loop_;
  Endpoint endpoint_;
  std::shared_ptr<Observers> observers_;
  Gate gate_;
  std::atomic<bool> connected_{false};
  std::atomic<bool> closed_{false};
  std::atomic<bool> may_reconnect_{true};
  std::atomic<bool> attempt_under_way_{false};

  std::shared_ptr<Channel> channel_;
  Revision revision_ = latest_revision;
  RequestMeta request_meta_;
  std::uint64_t epoch_ = 0;
  bool server_may_ask_ = false;
  std::optional<TimePoint> check_deadline_;
  std::optional<LogLevel> log_level_;

  ResultCache cache_;
  ToolCatalog tool_catalog_;
  Catalog<Json> prompt_catalog_;
  Catalog<Json> template_catalog_{"uriTemplate"};
  Subscriptions subscriptions_{*this};
  ServerRequests server_requests_{*this, loop_};

  OpenOperations operations_;

  bool ever_connected_ = false;
  std::exception_ptr why_disconnected_;
  Backoff backoff_;
  std::shared_ptr<Operation> connecting_;
  Broadcast connecting_ended_;
  std::size_t open_channels_ = 0;
  Broadcast channel_shut_down_;
};

}  // namespace parley::internal
