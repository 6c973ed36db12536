#include "parley/events.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/extensions/event_inbox.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::in_quotes;

constexpr std::int64_t resource_exhausted = -32025;
constexpr std::int64_t unsupported = -32026;
/// The specification's recommendation, for a server that grants no interval.
constexpr Duration usual_heartbeat = std::chrono::seconds(30);

/// The types that this connection can subscribe to.
std::vector<EventType> read_event_types(const Json& entries, const ResultReader& reader) {
  auto types = reader.decode<std::vector<EventType>>(entries);
  std::erase_if(types, [&](const EventType& type) {
    const std::string fault = reader.header_fault(type.input_schema);
    if (!fault.empty())
      reader.tolerate(DiagnosticKind::malformed_field, concat("event ", in_quotes(type.name), " is left out: ", fault));
    return !fault.empty();
  });
  return types;
}

Duration interval_in(const Json& milliseconds, Duration fallback) {
  // A week is as good as never, and cannot overflow.
  constexpr double longest = Duration(std::chrono::weeks(1)).count();
  if (!milliseconds.is_number() || !(milliseconds.as_double() >= 0)) return fallback;
  return Duration(static_cast<Duration::rep>(std::min(milliseconds.as_double(), longest)));
}

RpcError error_in(const Json& params) {
  const Json& error = params["error"];
  return {error["code"].fits_int() ? error["code"].as_int() : rpc_code::internal_error, error["message"].string_or(""),
          error["data"]};
}

/// Looks a type of event up, and then polls for it or keeps a stream open.
class EventFeed final : public Feed {
 public:
  EventFeed(std::string_view name, Json arguments, internal::EventInbox inbox, EventOptions options)
      : name_(name), arguments_(std::move(arguments)), inbox_(std::move(inbox)), options_(std::move(options)) {}

  FeedRequest next() override {
    // Unless the last request was a poll that was answered, there has been a time without delivery.
    if (confirmed_ && !std::exchange(polled_, false)) inbox_.interrupted();
    if (!type_) return {.method = event_methods::list, .bypass_cache = doubts_listing_};

    Json params = {{"name", name_}, {"arguments", arguments_}, {"cursor", to_json(inbox_.position())}};
    if (options_.max_age) params.set("maxAgeMs", options_.max_age->count());
    if (streams_ && options_.heartbeat) params.set("heartbeatMs", options_.heartbeat->count());
    if (!streams_ && options_.max_events) params.set("maxEvents", *options_.max_events);
    return {.method = streams_ ? event_methods::stream : event_methods::poll,
            .params = params,
            .delay = delay_,
            .input_schema = type_->input_schema};
  }

  void on_result(const Json& result, FeedContext& context) override {
    if (!type_) {
      choose(read_event_types(result, context));
    } else if (!streams_) {
      on_poll(result, context);
    }
  }

  void on_notification(std::string_view method, const Json& params, FeedContext& context) override {
    if (method == "notifications/events/active") {
      // A second at least, so that a tiny grant cannot make the client renew without pause.
      const Duration heartbeat = interval_in(params["heartbeatMs"], usual_heartbeat);
      context.expect_message_within(std::max<Duration>(3 * heartbeat, std::chrono::seconds(1)));
      confirm(params, context);
      inbox_.move_to(params["cursor"], context);
    } else if (method == "notifications/events/event") {
      if (inbox_.take(params, context)) {
        inbox_.move_to(params["cursor"], context);
      } else {
        fall_behind();
        context.restart();
      }
    } else if (method == "notifications/events/heartbeat") {
      inbox_.move_to(params["cursor"], context);
    } else if (method == "notifications/events/error") {
      inbox_.report(error_in(params), context);
    } else if (method == "notifications/events/terminated") {
      if (!looks_up_again(error_in(params))) throw error_in(params);
      context.restart();
    }
  }

  void on_error(const RpcError& error, FeedContext& context) override {
    if (looks_up_again(error)) return;
    const bool passing = error.code() == rpc_code::internal_error || error.code() == resource_exhausted;
    if (!confirmed_ || !passing) throw error;
    inbox_.report(error, context);
  }

 private:
  void choose(const std::vector<EventType>& types) {
    const auto type = std::ranges::find(types, name_, &EventType::name);
    if (type == types.end()) {
      if (!std::exchange(doubts_listing_, true)) return;
      throw UsageError(concat("the server lists no event ", in_quotes(name_)));
    }
    const auto offers = [&](EventDelivery delivery, std::string_view word) {
      return options_.delivery.value_or(delivery) == delivery && std::ranges::count(type->delivery, word) != 0;
    };
    streams_ = offers(EventDelivery::push, "push");
    if (!streams_ && !offers(EventDelivery::poll, "poll"))
      throw UsageError(concat("event ", in_quotes(name_), " is delivered only by ",
                              in_quotes(internal::join(type->delivery)),
                              options_.delivery ? ", not in the way asked for" : ", and Parley takes no webhooks"));
    type_ = *type;
  }

  /// Whether the error means that the type's definition has changed. One fresh listing must put that right.
  bool looks_up_again(const RpcError& error) {
    const bool changed = error.code() == rpc_code::header_mismatch ||
                         (error.code() == unsupported && error.data()["reason"] == "schema_changed");
    if (!changed || std::exchange(doubts_listing_, true)) return false;
    type_.reset();
    return true;
  }

  void confirm(const Json& report, FeedContext& context) {
    confirmed_ = true;
    doubts_listing_ = false;
    delay_ = Duration(0);
    context.confirm();
    // Without a cursor there is no position that could have been passed.
    if (report["truncated"] == true && report["cursor"].is_string()) inbox_.truncated();
  }

  void on_poll(const Json& result, FeedContext& context) {
    const Json& events = result["events"];
    if (!events.is_array() && !events.is_null()) throw ProtocolError("the events of events/poll are not an array");
    confirm(result, context);
    for (const Json& event : events) {
      if (inbox_.take(event, context)) continue;
      fall_behind();
      return;
    }
    const Cursor before = inbox_.position();
    inbox_.move_to(result["cursor"], context);
    polled_ = true;
    // A backlog whose cursor stands still would be polled for without pause.
    if (result["hasMore"] != true || inbox_.position() == before)
      delay_ = std::max(options_.shortest_poll, interval_in(result["nextPollMs"], options_.shortest_poll));
  }

  /// The application has no room for an event. The server keeps it, and is asked for it again after a while.
  void fall_behind() { delay_ = options_.shortest_poll; }

  const std::string name_;
  const Json arguments_;
  internal::EventInbox inbox_;
  const EventOptions options_;
  std::optional<EventType> type_;
  Duration delay_{};
  bool streams_ = false;
  bool confirmed_ = false;
  bool polled_ = false;
  bool doubts_listing_ = false;
};

}  // namespace

Call<std::vector<EventType>> Events::list_async(CallOptions options) const {
  return extension_.list<EventType>(event_methods::list, {}, std::move(options), read_event_types);
}

Call<Subscription> Events::watch_async(std::function<void()> on_change, SubscribeOptions options) const {
  if (!on_change) throw UsageError("a subscription needs a callback");
  return extension_.watch(
      event_methods::list_changed, [on_change = std::move(on_change)](const Json& /*params*/) { on_change(); },
      std::move(options));
}

Call<Subscription> Events::subscribe_async(std::string_view name, Json arguments, OnEvent on_event,
                                           EventOptions options) const {
  extension_.admit(event_methods::list);
  if (!on_event) throw UsageError("a subscription needs a callback");
  if (!arguments.is_object()) throw UsageError("the arguments of a subscription must be an object");
  SubscribeOptions subscribing{std::move(options.on_end), std::move(options.call)};
  internal::EventInbox inbox(extension_, std::move(on_event), options);
  const ExtensionMethod& gate = options.delivery == EventDelivery::poll ? event_methods::poll : event_methods::stream;
  return extension_.follow(
      gate, std::make_unique<EventFeed>(name, std::move(arguments), std::move(inbox), std::move(options)),
      std::move(subscribing));
}

}  // namespace parley
