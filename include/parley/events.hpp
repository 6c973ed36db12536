#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/extension.hpp"

// The Events extension, by polling and streaming. Webhooks are left out. Link parley::extensions.
// https://github.com/modelcontextprotocol/ext-events/blob/main/specification/beta/events/events.mdx
namespace parley {

/// The extension's method table.
namespace event_methods {
inline constexpr std::string_view capability = "extensions.io.modelcontextprotocol/events";
inline constexpr Revision first = Revision::v2026_07_28;
inline constexpr ExtensionMethod list{.name = "events/list",
                                      .capability = capability,
                                      .kind = MethodKind::cacheable,
                                      .first = first,
                                      .entries = "events",
                                      .identity = "name"};
inline constexpr ExtensionMethod poll{
    .name = "events/poll", .capability = capability, .kind = MethodKind::read, .first = first, .subject = "name"};
inline constexpr ExtensionMethod stream{.name = "events/stream",
                                        .capability = capability,
                                        .kind = MethodKind::read,
                                        .first = first,
                                        .subject = "name",
                                        .streams = true};
inline constexpr ExtensionNotification list_changed{
    .name = "notifications/events/list_changed",
    .capability = "extensions.io.modelcontextprotocol/events.listChanged",
    .first = first,
    .filter = "eventsListChanged",
    .outdates = list.name};
}  // namespace event_methods

/// A kind of event that a server can report.
struct EventType {
  std::string name{};
  std::optional<std::string> description{};
  std::vector<std::string> delivery{};  ///< "poll", "push", "webhook"
  Json input_schema{};                  ///< For the arguments of a subscription.
  Json payload_schema{};                ///< For `Event::data`.
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field("name", name);
    field("description", description);
    field.defaulted("delivery", delivery);
    field.sparse("inputSchema", input_schema);
    field.sparse("payloadSchema", payload_schema);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};
constexpr std::string_view list_key(const EventType* /*any*/) { return "events"; }

/// Something that happened. Its data comes from outside, and is no more to be trusted than a tool's result.
struct Event {
  std::string id{};
  std::string name{};
  std::string timestamp{};  ///< ISO 8601.
  Json data{};
  Json meta{};
  Json extra{};
  std::string server{};  ///< The `Extension::server_name` of the client that got it. It is no part of the JSON.

  void fields(auto& field) {
    field.ignore("cursor");
    field("eventId", id);
    field.defaulted("name", name);
    field.defaulted("timestamp", timestamp);
    field.defaulted("data", data);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

/// Why events may have been missed.
enum class EventGap : std::uint8_t {
  truncated,  ///< The server could not go back as far as the cursor.
  no_replay,  ///< Delivery was interrupted, and this type of event has no cursor to go on from.
};

/// How events travel.
enum class EventDelivery : std::uint8_t { poll, push };

/// Options of a subscription to events. Its callbacks run one at a time, in order with the events.
struct EventOptions {
  /// Goes on from a stored position. Otherwise it starts from now.
  Cursor cursor{};
  /// The position has moved, and every event before it has been handed over. Store it, to go on from there later.
  std::function<void(const std::string& cursor)> on_cursor{};
  /// Events may have been missed. Without this, a gap is a `callbacks_dropped` diagnostic.
  std::function<void(EventGap)> on_gap{};
  /// The server had a passing failure, and the subscription goes on.
  std::function<void(const RpcError&)> on_error{};
  /// As in `SubscribeOptions`. After `connection_lost`, the subscription connects again by itself.
  std::function<void(const SubscriptionEnd&)> on_end{};

  std::optional<EventDelivery> delivery{};           ///< Otherwise a stream, where the type offers one.
  std::optional<Duration> max_age{};                 ///< Older events are not replayed, which is a gap.
  std::optional<std::size_t> max_events{};           ///< For one poll.
  Duration shortest_poll = std::chrono::seconds(1);  ///< A floor for the interval that the server recommends.
  std::optional<Duration> heartbeat{};               ///< Suggested to the server. Three missed ones renew the stream.
  std::size_t remembered_ids = 10'000;               ///< How many of the latest events a duplicate is looked for in.
  CallOptions call{};                                ///< Apply to each request.
};

/// The events of one server: a cheap handle, safe from any thread.
class Events {
 public:
  using OnEvent = std::function<void(const Event&)>;

  explicit Events(const Client& client) noexcept : extension_(client) {}
  /// True when the server declared the extension.
  explicit operator bool() const { return extension_.permits(event_methods::list); }

  /// Every type of event, from every page.
  Call<std::vector<EventType>> list_async(CallOptions options = {}) const;
  std::vector<EventType> list(CallOptions options = {}) const { return list_async(std::move(options)).get(); }

  /// Like `Tools::watch`, for the types of event. Needs `listChanged`.
  Call<Subscription> watch_async(std::function<void()> on_change, SubscribeOptions options = {}) const;
  Subscription watch(std::function<void()> on_change, SubscribeOptions options = {}) const {
    return watch_async(std::move(on_change), std::move(options)).get();
  }

  /// Runs `on_event` once for each event, in order. Returns once the server has accepted. Throws `UsageError` if it
  /// lists no such type, or cannot deliver it in the way asked for.
  Call<Subscription> subscribe_async(std::string_view name, Json arguments, OnEvent on_event,
                                     EventOptions options = {}) const;
  Subscription subscribe(std::string_view name, Json arguments, OnEvent on_event, EventOptions options = {}) const {
    return subscribe_async(name, std::move(arguments), std::move(on_event), std::move(options)).get();
  }

 private:
  Extension extension_;
};

}  // namespace parley
