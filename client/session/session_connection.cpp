// How a session connects, recovers and closes.
#include <algorithm>

#include "client/session/session.hpp"

namespace parley::internal {

Async<> Session::until_connected(const Operation& operation) {
  if (connected_) co_return;
  if (&operation == connecting_.get()) std::rethrow_exception(as_unsent(why_disconnected_));
  if (!connecting_ && !may_reconnect_)
    std::rethrow_exception(as_unsent(why_disconnected_, "; its state is gone, so call reconnect()"));
  if (!connecting_) start_connecting(epoch_ == 0 ? Duration(0) : backoff_.next(loop_.now()));
  co_await connecting_ended_.next();
  if (!connected_) std::rethrow_exception(as_unsent(why_disconnected_));
}

Async<> Session::reconnect(const Operation& operation) {
  if (connecting_) co_await connecting_ended_.next();
  if (!connecting_) {
    // Calls that fail now and may be sent again find the new attempt under way.
    start_connecting(Duration(0));
    channel_->close(std::make_exception_ptr(ConnectionError("the client reconnected")));
  }
  co_await until_connected(operation);
}

void Session::expire(std::uint64_t epoch) {
  if (epoch != epoch_ || !connected_) return;
  may_reconnect_ = true;
  disconnect(std::make_exception_ptr(ConnectionError("the server forgot the session")));
  if (!connecting_) start_connecting(backoff_.next(loop_.now()));
}

void Session::start_connecting(Duration delay) {
  const Duration limit = options().connect_timeout + std::min(delay, Duration::max() - options().connect_timeout);
  attempt_under_way_ = true;
  connecting_ =
      launch(shared_from_this(), "connecting", {.timeout = limit}, Operation::Role::connection, establish, delay);
}

Async<> Session::establish(Operation& operation, Duration delay) {
  Session& self = operation.session();
  if (delay > Duration(0)) co_await sleep_for(self.loop_, delay);
  ServerDescription server = co_await self.open_and_negotiate(operation);
  self.record(std::move(server));
  self.gate_.require(self.options().require);
  self.era().confirm(*self.channel_);
  co_await self.until_ready();
  if (!self.channel_->is_open()) std::rethrow_exception(self.why_disconnected_);
  self.may_reconnect_ = self.era().stateless() || self.options().restart;
  self.connected_ = true;
  self.ever_connected_ = true;
  if (self.epoch_ > 1) co_await self.restore(operation);
}

Async<ServerDescription> Session::open_and_negotiate(const Operation& operation) {
  if (channel_ && channel_->is_open()) {
    const Opening opening = era().stateless() ? Opening::probe : Opening::initialize;
    co_return co_await negotiate(operation, channel_, opening);
  }
  // A server may hold a lock or a port until it is gone.
  co_await until_shut_down();
  open_channel();
  // Some legacy servers exit when their first message is not `initialize`.
  Opening second_opening = Opening::initialize;
  try {
    const Opening opening = endpoint_.http ? Opening::probe : Opening::probe_then_wait;
    co_return co_await negotiate(operation, channel_, opening);
  } catch (const OpenedInBothEras&) {
    // Going on as legacy would work too, but the revision would then depend on how quickly the server started.
    second_opening = Opening::probe;
    channel_->close(std::make_exception_ptr(ConnectionError("the server is being started again")));
  } catch (const ConnectionError&) {
    if (endpoint_.http || channel_->is_open() || options().revision) throw;
  }
  co_await until_shut_down();
  open_channel();
  co_return co_await negotiate(operation, channel_, second_opening);
}

void Session::open_channel() {
  channel_ = Channel::open(endpoint_, *observers_, shared_from_this());
  ++open_channels_;
}

void Session::record(ServerDescription server) {
  ++epoch_;
  revision_ = server.revision;
  era().declare_extensions(server, endpoint_.extensions);
  request_meta_ = era().request_meta(server, options().client_info, log_level_);
  server_may_ask_ = !era().stateless() && !server.client_capabilities.empty();
  channel_->set_revision(revision_);
  gate_.record(std::move(server), endpoint_.name, options().name);
  cache_.clear();
  tool_catalog_.forget();
  prompt_catalog_.forget();
  template_catalog_.forget();
}

Async<> Session::until_ready() {
  const auto ready = std::make_shared<Signal>();
  channel_->when_ready([ready] { ready->raise(); });
  co_await *ready;
}

Async<> Session::restore(Operation& operation) {
  try {
    if (log_level_ && gate_.permits(Action::set_log_level)) co_await era().announce_log_level(operation, *log_level_);
  } catch (const RpcError& error) {
    operation.tolerate(DiagnosticKind::declared_but_not_served, error.what());
  }
  co_await subscriptions_.renew_all(operation);
  if (connected_ && options().on_reconnect)
    observers_->notify([&report = options().on_reconnect, server = gate_.server()] { report(*server); }, 0);
}

void Session::connecting_ended(const std::exception_ptr& error) {
  if (error && channel_) channel_->close(error);
  if (error && !closed_) why_disconnected_ = error;
  connecting_.reset();
  attempt_under_way_ = false;
  if (error && ever_connected_) report_disconnect(error);
  connecting_ended_.raise();
}

void Session::on_lost(const std::exception_ptr& why) {
  on_waiting_for_person(false);
  disconnect(why);
}

void Session::disconnect(const std::exception_ptr& why) {
  const bool was_connected = connected_.exchange(false);
  if (!closed_) why_disconnected_ = why;
  cache_.clear();
  server_requests_.cancel_all();
  if (closed_) {
    subscriptions_.close();
  } else {
    subscriptions_.connection_lost(endpoint_.secrets.redact(message_of(why)));
  }
  if (was_connected) report_disconnect(why);
}

void Session::report_disconnect(const std::exception_ptr& why) {
  if (closed_ || !options().on_disconnect) return;
  const auto report = [&](const ConnectionError& error) {
    observers_->notify([&callback = options().on_disconnect, error] { callback(error); }, 0);
  };
  try {
    std::rethrow_exception(observers_->reportable(why));
  } catch (const ConnectionError& error) {
    report(error);
  } catch (const std::exception& error) {
    report(ConnectionError(error.what()));
  }
}

void Session::close(const std::exception_ptr& why) {
  if (closed_.exchange(true)) return;
  connected_ = false;
  may_reconnect_ = false;
  why_disconnected_ = why;
  operations_.abort_all(why);
  disconnect(why);
  tool_catalog_.forget();
  if (channel_) channel_->close(why);
}

void Session::on_shut_down() {
  --open_channels_;
  observers_->server_output_ended();
  channel_shut_down_.raise();
}

Async<> Session::until_shut_down() {
  while (open_channels_ != 0) co_await channel_shut_down_.next();
}

}  // namespace parley::internal
