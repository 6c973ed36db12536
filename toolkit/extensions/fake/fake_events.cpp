#include <algorithm>
#include <charconv>
#include <mutex>

#include "parley/meta_keys.hpp"
#include "parley/testing/fake_extensions.hpp"

namespace parley::testing {

/// A cursor is the number of events so far.
struct FakeEvents::State {
  // Held while sending, which keeps the order. A client on the same thread may come straight back with a request.
  std::recursive_mutex mutex;
  std::map<std::string, EventType, std::less<>> types;
  std::vector<Json> log;
  std::size_t forgotten = 0;
  std::vector<FakeRequest> streams;
  bool abandoned = false;

  struct Start {
    std::size_t position;
    bool truncated;
  };

  Start start_of(const FakeRequest& request, std::string_view delivery) const {
    constexpr std::int64_t not_found = -32023;
    constexpr std::int64_t unsupported = -32026;
    const auto type = types.find(request.params()["name"].string_or(""));
    if (type == types.end()) throw RpcError(not_found, "NotFound", {{"kind", "event"}});
    if (std::ranges::count(type->second.delivery, delivery) == 0)
      throw RpcError(unsupported, "Unsupported", {{"feature", "deliveryMode"}, {"value", delivery}});
    const std::string_view cursor = request.params()["cursor"].string_or("");
    std::size_t position = log.size();
    if (!cursor.empty() && std::from_chars(cursor.data(), cursor.data() + cursor.size(), position).ec != std::errc())
      throw RpcError(rpc_code::invalid_params, "That is not a cursor");
    return {std::clamp(position, forgotten, log.size()), position < forgotten};
  }

  void list(const FakeRequest& request) {
    const std::lock_guard lock(mutex);
    Json entries = Json::array();
    for (const auto& [name, type] : types) entries.push_back(to_json(type));
    request.reply({{"events", entries}});
  }

  void poll(const FakeRequest& request) {
    const std::lock_guard lock(mutex);
    auto [position, truncated] = start_of(request, "poll");
    const Json& most = request.params()["maxEvents"];
    Json events = Json::array();
    for (; position < log.size() && (!most.fits_uint() || events.size() < most.as_uint()); ++position)
      if (log[position]["name"] == request.params()["name"]) events.push_back(log[position]);
    request.reply({{"events", events},
                   {"cursor", std::to_string(position)},
                   {"truncated", truncated},
                   {"hasMore", position < log.size()},
                   {"nextPollMs", 0}});
  }

  void open(const FakeRequest& request) {
    constexpr Duration no_heartbeat = std::chrono::days(1);
    const std::lock_guard lock(mutex);
    const auto [position, truncated] = start_of(request, "push");
    send(request, "notifications/events/active",
         {{"cursor", std::to_string(position)}, {"truncated", truncated}, {"heartbeatMs", no_heartbeat.count()}});
    for (std::size_t index = position; index < log.size(); ++index) push(request, index);
    if (!abandoned) streams.push_back(request);
  }

  void push(const FakeRequest& stream, std::size_t index) const {
    if (log[index]["name"] == stream.params()["name"])
      send(stream, "notifications/events/event", Json(log[index]).set("cursor", std::to_string(index + 1)));
  }

  static void send(const FakeRequest& stream, std::string_view method, Json params) {
    stream.notify(method, params.set("_meta", {{meta_key::subscription, stream.id()}}));
  }
};

/// The server holds the state, and a stream holds the server, so somebody else has to let go of the streams.
struct FakeEvents::Owner {
  explicit Owner(FakeServer served) : server(std::move(served)) {}
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() {
    const std::lock_guard lock(state->mutex);
    state->abandoned = true;
    state->streams.clear();
  }

  FakeServer server;
  const std::shared_ptr<State> state = std::make_shared<State>();
};

FakeEvents::FakeEvents(FakeServer server) : owner_(std::make_shared<Owner>(std::move(server))) {
  const std::shared_ptr<State>& state = owner_->state;
  owner_->server.on(event_methods::list.name, [state](const FakeRequest& request) { state->list(request); })
      .on(event_methods::poll.name, [state](const FakeRequest& request) { state->poll(request); })
      .on(event_methods::stream.name, [state](const FakeRequest& request) { state->open(request); });
}

FakeEvents& FakeEvents::add(const EventType& type) {
  const std::lock_guard lock(owner_->state->mutex);
  owner_->state->types[type.name] = type;
  return *this;
}

void FakeEvents::emit(std::string_view name, Json data, std::string_view id) {
  State& state = *owner_->state;
  const std::lock_guard lock(state.mutex);
  const std::size_t index = state.log.size();
  state.log.push_back({{"eventId", id.empty() ? "event-" + std::to_string(index + 1) : std::string(id)},
                       {"name", name},
                       {"timestamp", "2026-01-01T00:00:00Z"},
                       {"data", std::move(data)}});
  for (const FakeRequest& stream : std::vector(state.streams)) state.push(stream, index);
}

void FakeEvents::forget() {
  const std::lock_guard lock(owner_->state->mutex);
  owner_->state->forgotten = owner_->state->log.size();
}

}  // namespace parley::testing
