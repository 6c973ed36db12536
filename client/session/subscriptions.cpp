#include "client/session/subscriptions.hpp"

#include "client/json/storage.hpp"
#include "client/protocol/envelope.hpp"
#include "client/session/session.hpp"

namespace parley::internal {

namespace {

using SubscriberState = Subscriber::State;

/// The URI, and the ones that it is a part of, such as "file:///a" and "file:///a/" for "file:///a/b".
std::vector<std::string_view> enclosing_uris(std::string_view uri) {
  // Deeper than any real path. It bounds the look-ups for a URI that is all slashes.
  constexpr std::size_t most = 64;
  std::vector<std::string_view> uris{uri};
  for (std::size_t at = uri.find_first_of("/?#"); at < uri.size() && uris.size() < most;
       at = uri.find_first_of("/?#", at + 1)) {
    if (at != 0 && uri[at - 1] != '/') uris.push_back(uri.substr(0, at));
    if (at + 1 < uri.size() && uri[at] == '/') uris.push_back(uri.substr(0, at + 1));
  }
  return uris;
}

}  // namespace

const Method& Subscriber::admit() const {
  return topic.action == Action::extension ? session->gate().admit(listen) : session->gate().admit(topic.action);
}

Async<Subscription> Subscriptions::subscribe(Operation& operation, std::shared_ptr<Subscriber> subscriber) {
  Session& session = operation.session();
  co_await session.until_connected(operation);
  subscriber->admit();
  session.subscriptions().add(subscriber);
  Subscription handle(subscriber);
  co_await session.era().subscribe(operation, *subscriber);
  session.subscriptions().opened(*subscriber);
  co_return handle;
}

void Subscriptions::opened(Subscriber& subscriber) {
  subscriber.state = SubscriberState::open;
  subscriber.active = true;
  if (subscriber.stream && subscriber.stream->ended()) stream_ended(subscriber);
}

void Subscriptions::remove(Subscriber& subscriber) {
  if (const auto feed = subscriber.feed.lock()) feed->abort(std::make_exception_ptr(CancelledError("unsubscribed")));
  if (!forget(subscriber)) return;
  // A renewal may be waiting for the stream that has just gone.
  subscriber.changed.raise();
  session_.era().unsubscribe(session_, subscriber);
}

bool Subscriptions::forget(Subscriber& subscriber) {
  drop_stream(subscriber);
  if (std::exchange(subscriber.state, SubscriberState::over) == SubscriberState::over) return false;
  const auto topic = by_topic_.find(subscriber.topic);
  topic->second.erase(subscriber.shared_from_this());
  if (topic->second.empty()) by_topic_.erase(topic);
  return true;
}

void Subscriptions::drop_stream(Subscriber& subscriber) {
  if (subscriber.stream) by_stream_.erase(subscriber.stream->id());
  subscriber.stream.reset();
  subscriber.acknowledged.reset();
}

void Subscriptions::publish(Action action, const Json& params) {
  if (const Json* id = params["_meta"].find(meta_key::subscription); id != nullptr && action != Action::watch_log) {
    Subscriber* subscriber = streaming(*id);
    if (subscriber != nullptr && subscriber->topic.action == action) deliver(*subscriber, params);
    return;
  }
  // An update may name a part of the resource that was subscribed to.
  const std::string_view uri = action == Action::subscribe ? params["uri"].string_or("") : "";
  std::vector<std::shared_ptr<Subscriber>> audience;
  for (const std::string_view whole : enclosing_uris(uri))
    if (const auto topic = by_topic_.find({action, std::string(whole)}); topic != by_topic_.end())
      audience.insert(audience.end(), topic->second.begin(), topic->second.end());
  for (const auto& subscriber : audience) deliver(*subscriber, params);
}

bool Subscriptions::publish_to_extensions(std::string_view method, const Json& params) {
  const Topic topic{Action::extension, std::string(method)};
  if (const Json* id = params["_meta"].find(meta_key::subscription)) {
    Subscriber* subscriber = streaming(*id);
    if (subscriber == nullptr) return false;
    if (subscriber->on_streamed) {
      // A copy, because the feed may leave its stream meanwhile.
      std::function(subscriber->on_streamed)(method, params);
      return true;
    }
    if (subscriber->topic == topic) deliver(*subscriber, params);
    return subscriber->topic == topic;
  }
  const auto found = by_topic_.find(topic);
  if (method.empty() || found == by_topic_.end()) return false;
  for (const auto& subscriber : std::set(found->second)) deliver(*subscriber, params);
  return true;
}

void Subscriptions::deliver(Subscriber& subscriber, const Json& params) {
  const Topic& topic = subscriber.topic;
  if (topic.action == Action::extension) {
    if (subscriber.outdates.empty()) {
      queue_callback(subscriber, params, std::nullopt, retained_bytes(params) + 1);
    } else {
      session_.cache().evict(Action::extension, subscriber.outdates);
      queue_callback(subscriber, params, topic.uri, 0);
    }
    return;
  }
  if (topic.action == Action::watch_log) {
    const Json entry = session_.endpoint().secrets.redact_json(params);
    // The callback holds the message, and a copy of its texts.
    queue_callback(subscriber, entry, std::nullopt, 2 * retained_bytes(params) + 1);
    return;
  }
  const std::string_view uri = topic.action == Action::subscribe ? params["uri"].string_or("") : "";
  if (topic.action == Action::subscribe) session_.cache().evict(Action::read_resource, topic.uri);
  // The one callback that stands for the whole topic takes no room. Changes to parts that find none merge into it.
  if (uri == topic.uri) {
    queue_callback(subscriber, params, topic.uri, 0);
  } else if (!queue_callback(subscriber, params, std::string(uri), retained_bytes(params) + 3 * uri.size() + 1)) {
    queue_callback(subscriber, {{"uri", topic.uri}}, topic.uri, 0);
  }
}

bool Subscriptions::queue_callback(Subscriber& subscriber, const Json& params,
                                   const std::optional<std::string>& merge_key, std::size_t bytes) {
  const auto self = subscriber.shared_from_this();
  if (const std::lock_guard lock(subscriber.mutex); merge_key && !subscriber.queued.insert(*merge_key).second)
    return true;
  // Gives the key up when the callback starts, or when it is dropped without running.
  std::shared_ptr<void> in_queue(nullptr, [self, merge_key](void* /*unused*/) {
    const std::lock_guard lock(self->mutex);
    if (merge_key) self->queued.erase(*merge_key);
  });

  detail::Decoder decoder([&](const Violation& fault) {
    session_.channel()->tolerate(
        {DiagnosticKind::malformed_field, concat("in a notification, ", fault.pointer, " ", fault.message)});
  });
  Job callback = subscriber.bind(params, decoder);
  if (!callback) {
    decoder.tolerated();
    return false;
  }
  auto run = [self, in_queue = std::move(in_queue), callback = std::move(callback)]() mutable {
    in_queue.reset();
    self->scope.run(callback);
  };
  return session_.observers().notify(std::move(run), bytes);
}

Subscriber* Subscriptions::streaming(const Json& id) const {
  const auto found = by_stream_.find(own_request_id(id).value_or(0));
  return found == by_stream_.end() ? nullptr : found->second;
}

void Subscriptions::stream_opened(Subscriber& subscriber) { by_stream_[subscriber.stream->id()] = &subscriber; }

void Subscriptions::on_acknowledged(const Json& params) {
  Subscriber* subscriber = streaming(params["_meta"][meta_key::subscription]);
  if (subscriber == nullptr || subscriber->acknowledged) return;
  subscriber->acknowledged = params["notifications"];
  subscriber->changed.raise();
}

void Subscriptions::on_cancelled(const Json& id) {
  Subscriber* subscriber = streaming(id);
  if (subscriber == nullptr) return;
  subscriber->stream->drop_quietly();
  if (subscriber->on_streamed) {
    publish_to_extensions("notifications/cancelled", {{"_meta", {{meta_key::subscription, id}}}});
  } else if (subscriber->state == SubscriberState::open) {
    stop(*subscriber, Reason::server_ended, "the server cancelled it");
  } else {
    subscriber->acknowledged = Json();
    subscriber->changed.raise();
  }
}

void Subscriptions::stream_ended(Subscriber& subscriber) {
  if (subscriber.state != SubscriberState::open) {
    subscriber.changed.raise();
    return;
  }
  try {
    subscriber.stream->result("subscriptions/listen");
    stop(subscriber, Reason::server_ended, "the server ended it");
  } catch (const RpcError& error) {
    stop(subscriber, Reason::server_ended, error.what(), std::current_exception());
  } catch (const std::exception& error) {
    // Only this stream broke, and no reconnect is coming to renew it.
    stop(subscriber, Reason::connection_lost, error.what(), std::current_exception());
    renew_later(subscriber);
  }
}

void Subscriptions::stop(Subscriber& subscriber, Reason reason, std::string_view why, std::exception_ptr error) {
  const auto self = subscriber.shared_from_this();
  subscriber.active = false;
  if (reason == Reason::connection_lost) {
    subscriber.state = SubscriberState::lost;
    drop_stream(subscriber);
  } else if (!forget(subscriber)) {
    return;
  }
  if (!subscriber.on_end) return;
  const SubscriptionEnd end{reason, session_.endpoint().secrets.redact(why),
                            session_.observers().reportable(std::move(error))};
  session_.observers().notify([self, end] { self->scope.run([&] { self->on_end(end); }); }, 0);
}

std::vector<std::shared_ptr<Subscriber>> Subscriptions::all() const {
  std::vector<std::shared_ptr<Subscriber>> subscribers;
  for (const auto& [topic, each] : by_topic_) subscribers.insert(subscribers.end(), each.begin(), each.end());
  return subscribers;
}

void Subscriptions::connection_lost(const std::string& why) {
  for (const auto& subscriber : all()) {
    if (subscriber->is_feed()) continue;
    // Later, because it may be the renewal itself that has just found the session gone.
    if (const auto renewal = subscriber->renewal.lock())
      session_.loop().defer([renewal] { renewal->abort(std::make_exception_ptr(CancelledError("no connection"))); });
    if (subscriber->state == SubscriberState::open) stop(*subscriber, Reason::connection_lost, why);
  }
}

void Subscriptions::close() {
  for (const auto& subscriber : all())
    if (subscriber->state != SubscriberState::opening)
      stop(*subscriber, Reason::client_closed, "the client was closed");
}

void Subscriptions::renew_later(Subscriber& subscriber) {
  const Duration delay = subscriber.backoff.next(session_.loop().now());
  subscriber.renewal = session_.run_in_background("subscriptions/listen", renew, subscriber.shared_from_this(), delay);
}

Async<> Subscriptions::renew(Operation& operation, std::shared_ptr<Subscriber> subscriber, Duration delay) {
  Session& session = operation.session();
  Subscriptions& self = session.subscriptions();
  // Whatever stops this attempt short of a refusal, even a timeout, leads to another.
  const OnExit try_again([&] {
    if (subscriber->state != SubscriberState::lost) return;
    self.drop_stream(*subscriber);
    if (session.connected()) self.renew_later(*subscriber);
  });
  if (delay > Duration(0)) co_await sleep_for(session.loop(), delay);
  if (subscriber->state != SubscriberState::lost || !session.connected()) co_return;
  try {
    subscriber->admit();
    co_await session.era().subscribe(operation, *subscriber);
  } catch (const ConnectionError&) {
    co_return;
  } catch (const Error& error) {
    self.stop(*subscriber, Reason::refused, error.what(), std::current_exception());
    co_return;
  }
  if (subscriber->state != SubscriberState::lost) co_return;
  // Something may have changed in the gap.
  const Action action = subscriber->topic.action;
  const Json params = {{"uri", subscriber->topic.uri}};
  session.invalidate(action, params);
  if (action == Action::extension) {
    if (!subscriber->outdates.empty()) self.deliver(*subscriber, {});
  } else if (action != Action::watch_log) {
    self.deliver(*subscriber, params);
  }
  self.opened(*subscriber);
}

Async<> Subscriptions::renew_all(Operation& operation) {
  std::vector<Async<>> renewals;
  for (const auto& subscriber : all())
    if (!subscriber->is_feed()) renewals.push_back(renew(operation, subscriber, Duration(0)));
  return when_all(std::move(renewals));
}

void Subscriptions::unsubscribed(const std::string& uri) {
  unsubscribing_.erase(unsubscribing_.find(uri));
  session_.loop().defer(
      [session = session_.shared_from_this()] { session->subscriptions().one_unsubscribed_.raise(); });
}

Async<> Subscriptions::until_unsubscribed(std::string uri) {
  while (unsubscribing_.contains(uri)) co_await one_unsubscribed_.next();
}

}  // namespace parley::internal
