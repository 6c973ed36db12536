#include "parley/meta_keys.hpp"
#include "parley/testing/fake_extensions.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

constexpr std::array both_deliveries{EventDelivery::poll, EventDelivery::push};

struct EventRig : Rig {
  EventRig() : Rig(latest_revision, testing::extension_capabilities()) {
    served.add({.name = "mail", .delivery = {"webhook", "poll", "push"}});
  }

  /// Everything that the application is told goes into `heard`.
  Subscription subscribe(EventOptions given = {}) {
    given.on_cursor = [this](const std::string& cursor) { stored = cursor; };
    given.on_gap = [this](EventGap gap) { heard += gap == EventGap::truncated ? "(truncated)" : "(no replay)"; };
    given.on_error = [this](const RpcError& error) { heard += "(" + error.message() + ")"; };
    given.on_end = [this](const SubscriptionEnd& end) { ends.push_back(end); };
    return parley::Events(client()).subscribe(
        "mail", {{"from", "me"}}, [this](const Event& event) { heard += event.id; }, given);
  }
  void emit(std::string_view ids) {
    for (const char& id : ids) served.emit("mail", {}, {&id, 1});
  }
  /// Takes over streams: each is confirmed with these parameters, and kept in `held`.
  void hold_streams(const Json& active) {
    server.on("events/stream", [this, active](const FakeRequest& request) {
      held.push_back(request);
      send("active", active);
    });
  }
  void send(const std::string& kind, Json params) {
    held.back().notify("notifications/events/" + kind,
                       params.set("_meta", {{meta_key::subscription, held.back().id()}}));
  }

  testing::FakeEvents served{server};
  std::string heard;
  Cursor stored;
  std::vector<SubscriptionEnd> ends;
};

TEST_CASE("events come once and in order, and go on from a stored cursor") {
  for (const EventDelivery delivery : both_deliveries) {
    EventRig rig;
    rig.emit("z");
    Subscription subscription = rig.subscribe({.delivery = delivery});
    CHECK(subscription.active());
    rig.emit("abac");
    rig.loop.advance(1s);
    CHECK(rig.heard == "abc");
    CHECK(rig.stored == "5");

    subscription.reset();
    rig.emit("de");
    const std::size_t polls = rig.count("events/poll");
    rig.loop.advance(1min);
    CHECK(rig.count("events/poll") == polls);
    CHECK(rig.count("notifications/cancelled") == (delivery == EventDelivery::push ? 1 : 0));
    CHECK(rig.heard == "abc");

    subscription = rig.subscribe({.cursor = rig.stored, .delivery = delivery, .max_events = 1});
    rig.loop.advance(1ms);
    CHECK(rig.heard == "abcde");
    CHECK(rig.ends.empty());
    rig.client().close();
    rig.loop.settle();
    CHECK(!subscription.active());
  }
}

TEST_CASE("a cursor that is too old gives a gap, before the events that follow it") {
  for (const EventDelivery delivery : both_deliveries) {
    EventRig rig;
    rig.emit("ab");
    rig.served.forget();
    rig.emit("c");
    const Subscription subscription = rig.subscribe({.cursor = "1", .delivery = delivery});
    rig.loop.settle();
    CHECK(rig.heard == "(truncated)c");
  }
}

TEST_CASE("a subscription connects again by itself, and misses nothing") {
  for (const EventDelivery delivery : both_deliveries) {
    EventRig rig;
    const Subscription subscription = rig.subscribe({.delivery = delivery});
    rig.emit("a");
    rig.loop.advance(1s);
    rig.server.crash();
    rig.emit("b");
    rig.loop.advance(5s);
    CHECK(rig.heard == "ab");
    CHECK(subscription.active());
    CHECK(rig.server.connections() == 2);
  }
}

TEST_CASE("an application that falls behind loses no event") {
  for (const EventDelivery delivery : both_deliveries) {
    EventRig rig;
    rig.options.limits.callback_queue_bytes = 1000;
    const Subscription subscription = rig.subscribe({.delivery = delivery});
    rig.emit("abcdefghij");
    rig.loop.advance(5min);
    CHECK(rig.diagnosed(DiagnosticKind::callbacks_dropped));
    CHECK(rig.heard == "abcdefghij");
  }
}

TEST_CASE("polls keep the server's interval, above the floor, and get past a passing failure") {
  EventRig rig;
  rig.server.reply("events/poll", {{"cursor", "x"}, {"hasMore", true}, {"nextPollMs", 1}});
  const Subscription subscription = rig.subscribe({.cursor = "x", .delivery = EventDelivery::poll});
  rig.loop.advance(3500ms);
  CHECK(rig.count("events/poll") == 4);
  rig.server.reply("events/poll", {{"cursor", "x"}, {"nextPollMs", 30'000}});
  rig.loop.advance(40s);
  CHECK(rig.count("events/poll") == 6);

  rig.server.on("events/poll", [](const FakeRequest& poll) { poll.fail(rpc_code::internal_error, "busy"); });
  rig.loop.advance(30s);
  CHECK(rig.heard == "(busy)");
  rig.server.on("events/poll", [](const FakeRequest& poll) { poll.fail(-32024, "Forbidden"); });
  rig.loop.advance(1h);
  CHECK(rig.count("events/poll") == 8);
  REQUIRE(rig.ends.size() == 1);
  CHECK(thrown<RpcError>([&] { std::rethrow_exception(rig.ends[0].error); }).code() == -32024);
}

TEST_CASE("heartbeats move the cursor, and three missed ones renew the stream") {
  EventRig rig;
  rig.endpoint.secrets.add("a-long-token");
  rig.hold_streams({{"cursor", "1"}, {"heartbeatMs", 100'000}});
  const Subscription subscription = rig.subscribe();
  rig.loop.advance(299s);
  rig.send("heartbeat", {{"cursor", "2"}});
  rig.send("error", {{"error", {{"code", -32603}, {"message", "upstream refused a-long-token"}}}});
  rig.loop.advance(299s);
  CHECK(rig.stored == "2");
  CHECK(rig.heard == "(upstream refused [redacted])");
  CHECK(rig.held.size() == 1);
  rig.loop.advance(2s);
  REQUIRE(rig.held.size() == 2);
  CHECK(rig.held[1].params()["cursor"] == "2");
  CHECK(rig.ends.at(0).reason == SubscriptionEnd::Reason::connection_lost);
  CHECK(subscription.active());
}

TEST_CASE("a break in events that cannot be replayed is a gap") {
  EventRig rig;
  rig.hold_streams({{"truncated", true}});
  const Subscription subscription = rig.subscribe();
  rig.held.back().reply({});
  rig.loop.advance(1s);
  CHECK(rig.heard == "(no replay)");
  CHECK(!rig.stored);
}

TEST_CASE("a changed schema is looked up again, and any other termination is final") {
  EventRig rig;
  rig.hold_streams({{"cursor", "1"}});
  const Subscription subscription = rig.subscribe();
  rig.send("terminated", {{"error", {{"code", -32026}, {"data", {{"reason", "schema_changed"}}}}}});
  rig.loop.advance(1s);
  CHECK(rig.count("events/list") == 2);
  CHECK(rig.ends.empty());
  rig.send("terminated", {{"error", {{"code", -32024}, {"message", "Access revoked"}}}});
  rig.loop.advance(1h);
  CHECK(rig.held.size() == 2);
  REQUIRE(rig.ends.size() == 1);
  CHECK(rig.ends[0].reason == SubscriptionEnd::Reason::server_ended);
  CHECK_CONTAINS(rig.ends[0].message, "Access revoked");
  CHECK(!subscription.active());
}

TEST_CASE("a subscription that cannot start says why") {
  Rig legacy(latest_legacy_revision, testing::extension_capabilities());
  CHECK_THROWS_AS(parley::Events(legacy.client()).list(), CapabilityError);

  EventRig rig;
  CHECK_THROWS_AS(std::ignore = rig.subscribe({.cursor = "not one"}), RpcError);
  rig.server.inject("events/stream", {Fault::Kind::drop});
  CHECK_THROWS_AS(std::ignore = rig.subscribe(), TimeoutError);
  rig.served.add({.name = "mail", .delivery = {"webhook"}});
  CHECK_CONTAINS(thrown<UsageError>([&] { return rig.subscribe(); }).what(), "webhooks");
  rig.server.reply("events/list", {{"events", Json::array()}});
  CHECK_CONTAINS(thrown<UsageError>([&] { return rig.subscribe(); }).what(), "no event");
  CHECK(rig.ends.empty());
}

TEST_CASE("a change to the types of event is heard") {
  EventRig rig;
  int changes = 0;
  const Subscription watching = parley::Events(rig.client()).watch([&] { ++changes; });
  const Json id = rig.server.received("subscriptions/listen").back()["id"];
  rig.server.notify(event_methods::list_changed.name, {{"_meta", {{meta_key::subscription, id}}}});
  rig.loop.settle();
  CHECK(changes == 1);
}

}  // namespace
}  // namespace parley::test
