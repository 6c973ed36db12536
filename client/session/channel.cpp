// A channel's life, and its sending half.
#include "client/session/channel.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "client/base/text.hpp"
#include "client/runtime/async.hpp"

namespace parley::internal {
namespace {

// Far more than our own transports take to close. It only bounds the wait for an application's that never reports.
constexpr Duration longest_shutdown = std::chrono::seconds(30);
}  // namespace

/// Brings a transport's events to the top of the loop, in order.
class Channel::Inlet final : public Receiver, public std::enable_shared_from_this<Inlet> {
 public:
  explicit Inlet(std::shared_ptr<Channel> channel)
      : loop_(channel->loop_.shared_from_this()),
        byte_limit_(channel->observers_.options().limits.receive_queue_bytes),
        channel_(std::move(channel)) {}

  void receive(std::string text) override { take(std::move(text), std::nullopt); }
  void receive_during(RequestId request, std::string text) override { take(std::move(text), request); }
  void closed(ConnectionError why) override {
    on_loop([why = std::make_exception_ptr(std::move(why))](Channel& channel) {
      channel.lose(why);
      channel.shut_down();
    });
  }
  void failed(RequestId id, std::exception_ptr error) override {
    while_open([id, error = std::move(error)](Channel& channel) { channel.end(id, {}, error); });
  }
  void oversized(std::string head, std::string tail, Excess excess) override {
    while_open([head = std::move(head), tail = std::move(tail), excess](Channel& channel) {
      channel.oversized(head, tail, excess);
    });
  }
  void expired(std::optional<RequestId> refused) override {
    while_open([refused](Channel& channel) { channel.expire(refused); });
  }
  void waiting_for_person(bool waiting) override {
    while_open([waiting](Channel& channel) { channel.listener_->on_waiting_for_person(waiting); });
  }
  void server_output(std::string text) override {
    const std::size_t bytes = text.capacity();
    on_loop([text = std::move(text)](Channel& channel) { channel.observers_.server_output(text); }, bytes);
  }
  void diagnostic(Diagnostic diagnostic) override {
    while_open([diagnostic = std::move(diagnostic)](Channel& channel) { channel.tolerate(diagnostic); });
  }

 private:
  /// Whether an event can be handled inside the transport's call, without passing any that waits.
  [[nodiscard]] bool at_top_of_loop() const noexcept {
    return loop_->running_here() && !channel_->inside_transport_ && queued_bytes_.load(std::memory_order_relaxed) == 0;
  }

  void take(std::string&& text, std::optional<RequestId> cause) {
    if (at_top_of_loop() && channel_->is_open()) {
      channel_->receive(std::move(text), cause);
      return;
    }
    const std::size_t bytes = text.capacity();
    while_open([text = std::move(text), cause](Channel& channel) mutable { channel.receive(std::move(text), cause); },
               bytes);
  }

  /// `bytes` is the memory that the event holds while it waits.
  template <class Event>
  void on_loop(Event event, std::size_t bytes = 0) {
    if (at_top_of_loop()) {
      if (channel_->listener_) event(*channel_);
      return;
    }
    if (loop_->inherited() || (bytes != 0 && overflows())) return;
    // The job, its closure and the allocator's headers.
    constexpr std::size_t overhead = 192;
    queued_bytes_ += bytes + overhead;
    loop_->post([self = shared_from_this(), event = std::move(event), held = bytes + overhead]() mutable {
      if (self->channel_->listener_) event(*self->channel_);
      self->queued_bytes_ -= held;
    });
  }

  template <class Event>
  void while_open(Event event, std::size_t bytes = 0) {
    auto guarded = [event = std::move(event)](Channel& channel) mutable {
      if (channel.is_open()) event(channel);
    };
    on_loop(std::move(guarded), bytes);
  }

  /// A transport's own thread cannot be made to wait, so one that outruns the loop loses its connection.
  bool overflows() {
    if (queued_bytes_ > byte_limit_ && !overflowed_.exchange(true)) {
      while_open([limit = byte_limit_](Channel& channel) {
        channel.close(
            std::make_exception_ptr(LimitError("what the transport handed over", "receive_queue_bytes", limit)));
      });
    }
    return overflowed_;
  }

  const std::shared_ptr<Loop> loop_;
  const std::size_t byte_limit_;
  const std::shared_ptr<Channel> channel_;
  std::atomic<std::size_t> queued_bytes_{0};
  std::atomic<bool> overflowed_{false};
};

Exchange::Exchange(Channel& channel, const Request& request, Job on_end, Interceptor::OnOutcome observer)
    : channel_(channel), on_end_(std::move(on_end)), observer_(std::move(observer)) {
  try {
    channel_.start(*this, request);
  } catch (...) {
    failure_ = std::current_exception();
    tell_observer();
    throw;
  }
}

Exchange::~Exchange() {
  if (ended_) return;
  channel_.abandon(*this);
  if (observer_) failure_ = std::make_exception_ptr(CancelledError("the request was given up"));
  tell_observer();
}

void Exchange::tell_observer() {
  if (!observer_) return;
  const std::optional<RpcError> refused = refusal({});
  const std::exception_ptr error = refused ? std::make_exception_ptr(*refused) : failure_;
  observer_({id_, error ? Json(nullptr) : result_, error});
}

std::optional<RpcError> Exchange::refusal(std::string_view context) const {
  if (failure_ || error_.is_null()) return std::nullopt;
  return to_rpc_error(error_, context);
}

Json Exchange::result(std::string_view context) {
  if (failure_) std::rethrow_exception(failure_);
  if (!error_.is_null()) throw to_rpc_error(error_, context);
  return std::move(result_);
}

Channel::Channel(Observers& observers, std::shared_ptr<Listener> listener)
    : observers_(observers), loop_(observers.loop()), listener_(std::move(listener)), give_up_(loop_) {}

template <class Action>
void Channel::call_transport(Action action) {
  const bool nested = std::exchange(inside_transport_, true);
  const OnExit leave([&] { inside_transport_ = nested; });
  action();
}

std::shared_ptr<Channel> Channel::open(const Endpoint& endpoint, Observers& observers,
                                       std::shared_ptr<Listener> listener) {
  if (!endpoint.open) throw UsageError("the endpoint is empty: get one from spawn or dial");
  auto channel = std::make_shared<Channel>(observers, std::move(listener));
  const OnExit unless_opened([&] {
    if (channel && !channel->transport_) channel->listener_.reset();
  });
  channel->call_transport(
      [&] { channel->transport_ = endpoint.open(std::make_shared<Inlet>(channel), observers.options().limits); });
  if (!channel->transport_) throw UsageError("the endpoint made no transport");
  channel->self_ = channel;
  return channel;
}

void Channel::when_ready(Job ready) {
  if (lost_) {
    loop_.defer(std::move(ready));
    return;
  }
  on_ready_ = ready;
  call_transport([&] {
    transport_->when_ready([loop = loop_.shared_from_this(), ready = std::move(ready)] { loop->post(ready); });
  });
}

Async<> Channel::until_listening() {
  if (lost_) co_return;
  const auto listening = std::make_shared<Signal>();
  const Job raise = [loop = loop_.shared_from_this(), listening] { loop->post([listening] { listening->raise(); }); };
  call_transport([&] { transport_->when_listening(raise); });
  Signal& signal = *listening;
  co_await signal;
}

void Channel::start(Exchange& exchange, const Request& request) {
  assert(loop_.running_here());
  if (lost_) throw ConnectionError(message_of(lost_), {.delivery = Delivery::not_sent});
  exchange.id_ = ++last_id_;
  const OnExit clear([&] { writer_.clear(); });
  write_request(writer_, exchange.id_, request);
  send({writer_.text(), request.method, exchange.id_, request.revision, request.headers, request.repeatable,
        request.streams});
  pending_.emplace(exchange.id_, &exchange);
}

void Channel::abandon(const Exchange& exchange) noexcept {
  if (pending_.erase(exchange.id_) == 0 || lost_) return;
  if (!exchange.quiet_) notify("notifications/cancelled", {{"requestId", exchange.id_}});
  call_transport([&] { transport_->release(exchange.id_, false); });
}

void Channel::notify(std::string_view method, const Json& params) {
  Json body = {{"method", method}};
  send_other(method, params.empty() ? body : body.set("params", params));
}

void Channel::respond(const Json& id, std::string_view member, const Json& value) {
  send_other({}, {{"id", id}, {member, value}});
}

void Channel::send_other(std::string_view method, const Json& body) {
  if (lost_) return;
  const OnExit clear([&] { writer_.clear(); });
  write_message(writer_, body);
  try {
    send({writer_.text(), method, std::nullopt, revision_});
  } catch (const std::exception& error) {
    // There is no call to fail. A server that has stopped reading shows up in the calls that follow.
    observers_.diagnostic({DiagnosticKind::transport, concat("a message could not be sent: ", error.what())});
  }
}

void Channel::send(const Outgoing& message) {
  const std::size_t limit = observers_.options().limits.message_bytes;
  if (message.text.size() > limit) throw LimitError("a message to the server", "message_bytes", limit);
  call_transport([&] { transport_->send(message); });
  observers_.trace(Direction::sent, message.text);
}

void Channel::end(RequestId id, const Envelope& reply, std::exception_ptr failure) {
  const auto found = pending_.find(id);
  if (found == pending_.end()) return;
  Exchange& exchange = *found->second;
  pending_.erase(found);
  if (!lost_) call_transport([&] { transport_->release(id, !failure); });
  exchange.ended_ = true;
  if (reply.result != nullptr) exchange.result_ = *reply.result;
  if (reply.error != nullptr) exchange.error_ = *reply.error;
  exchange.failure_ = std::move(failure);
  exchange.tell_observer();
  std::exchange(exchange.on_end_, nullptr)();
}

void Channel::expire(std::optional<RequestId> refused) {
  if (!refused) {
    listener_->on_expired();
    return;
  }
  if (const auto found = pending_.find(*refused); found != pending_.end()) found->second->expired_ = true;
  end(*refused, {},
      std::make_exception_ptr(ConnectionError("the server forgot the session", {.delivery = Delivery::not_sent})));
}

void Channel::fail_all(const std::exception_ptr& why) {
  std::vector<RequestId> ids;
  ids.reserve(pending_.size());
  for (const auto& entry : pending_) ids.push_back(entry.first);
  std::ranges::sort(ids);
  for (const RequestId id : ids) end(id, {}, why);
}

void Channel::tolerate(Diagnostic diagnostic) {
  const std::exception_ptr error = observers_.strict_error(diagnostic);
  observers_.diagnostic(std::move(diagnostic));
  if (error) close(error);
}

bool Channel::lose(const std::exception_ptr& why) {
  if (lost_) return false;
  lost_ = why;
  listener_->on_lost(why);
  fail_all(why);
  if (on_ready_) loop_.defer(std::exchange(on_ready_, nullptr));
  return true;
}

void Channel::close(const std::exception_ptr& why) {
  if (!lose(why)) return;
  give_up_.start(longest_shutdown, [this] { shut_down(); });
  call_transport([&] { transport_->close(); });
}

void Channel::shut_down() {
  give_up_.stop();
  // The transport is still on the stack.
  loop_.defer([self = std::move(self_), listener = std::move(listener_)] {
    self->transport_.reset();
    listener->on_shut_down();
  });
}

}  // namespace parley::internal
