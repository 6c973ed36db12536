#pragma once

#include <atomic>
#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/base/backoff.hpp"
#include "client/runtime/async.hpp"
#include "client/session/channel.hpp"
#include "parley/methods.hpp"
#include "parley/subscription.hpp"

namespace parley::internal {

class Operation;
class Session;

/// What a subscription is about.
struct Topic {
  Action action;
  std::string uri{};  ///< For an extension: the name of its notification, or nothing for a feed.
  friend auto operator<=>(const Topic&, const Topic&) = default;  // NOLINT(*-use-nullptr)
};

/// What a `Subscription` handle shares with its session.
class Subscriber : public std::enable_shared_from_this<Subscriber> {
 public:
  /// Reads a notification's parameters on the loop, and returns the callback to run, or none if they are unusable.
  using Bind = std::function<Job(const Json& params, detail::Decoder& decoder)>;

  Subscriber(std::shared_ptr<Session> owner, Topic about, Bind binder,
             std::function<void(const SubscriptionEnd&)> ended)
      : session(std::move(owner)), topic(std::move(about)), bind(std::move(binder)), on_end(std::move(ended)) {}

  // From any thread.
  const std::shared_ptr<Session> session;
  const Topic topic;
  const Bind bind;
  const std::function<void(const SubscriptionEnd&)> on_end;
  CallbackScope scope;
  std::atomic<bool> active{false};
  std::mutex mutex;
  std::set<std::string> queued;  ///< The URIs whose callback waits its turn.

  // On the loop.
  enum class State : std::uint8_t { opening, open, lost, over } state = State::opening;
  std::optional<Exchange> stream;    ///< A modern era's listen request.
  std::optional<Json> acknowledged;  ///< What the server agreed to send on it.
  Signal changed;                    ///< Either of those changed.
  std::weak_ptr<Operation> renewal;
  Backoff backoff;

  // For an extension's notification. They are set before the subscriber reaches the loop.
  Method listen{};
  std::string_view filter;
  std::string_view outdates;

  // For a feed, which renews itself. On the loop.
  std::weak_ptr<Operation> feed;
  std::function<void(std::string_view method, const Json& params)> on_streamed;

  [[nodiscard]] bool is_feed() const noexcept { return topic.action == Action::extension && topic.uri.empty(); }
  /// The method that subscribes. Throws `CapabilityError` if the server did not declare it.
  const Method& admit() const;
};

/// A session's subscribers: it routes notifications to them, and renews them. Use it only on the loop.
class Subscriptions {
 public:
  explicit Subscriptions(Session& session) noexcept : session_(session) {}

  static Async<Subscription> subscribe(Operation& operation, std::shared_ptr<Subscriber> subscriber);
  void add(const std::shared_ptr<Subscriber>& subscriber) { by_topic_[subscriber->topic].insert(subscriber); }
  /// The owner let go.
  void remove(Subscriber& subscriber);
  [[nodiscard]] bool wanted(const Topic& topic) const { return by_topic_.contains(topic); }

  void publish(Action action, const Json& params);
  /// Returns whether any of an extension's subscribers took the notification.
  bool publish_to_extensions(std::string_view method, const Json& params);
  void on_acknowledged(const Json& params);
  void on_cancelled(const Json& id);
  void stream_opened(Subscriber& subscriber);
  void stream_ended(Subscriber& subscriber);
  void drop_stream(Subscriber& subscriber);
  /// Tells the owner that events have stopped.
  void stop(Subscriber& subscriber, SubscriptionEnd::Reason reason, std::string_view why,
            std::exception_ptr error = {});

  void connection_lost(const std::string& why);
  Async<> renew_all(Operation& operation);
  void close();

  void unsubscribing(const std::string& uri) { unsubscribing_.insert(uri); }
  void unsubscribed(const std::string& uri);
  Async<> until_unsubscribed(std::string uri);

 private:
  using Reason = SubscriptionEnd::Reason;
  static Async<> renew(Operation& operation, std::shared_ptr<Subscriber> subscriber, Duration delay);
  void renew_later(Subscriber& subscriber);
  void opened(Subscriber& subscriber);
  void deliver(Subscriber& subscriber, const Json& params);
  /// Returns whether the callback was queued, or merged into one with the same key that waits its turn.
  bool queue_callback(Subscriber& subscriber, const Json& params, const std::optional<std::string>& merge_key,
                      std::size_t bytes);
  bool forget(Subscriber& subscriber);
  [[nodiscard]] Subscriber* streaming(const Json& id) const;
  [[nodiscard]] std::vector<std::shared_ptr<Subscriber>> all() const;

  Session& session_;
  std::map<Topic, std::set<std::shared_ptr<Subscriber>>> by_topic_;
  std::map<RequestId, Subscriber*> by_stream_;
  std::multiset<std::string> unsubscribing_;
  Broadcast one_unsubscribed_;
};

}  // namespace parley::internal
