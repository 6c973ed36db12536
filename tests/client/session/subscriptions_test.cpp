#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

using Reason = SubscriptionEnd::Reason;

/// Writes down what one subscription hears.
struct Listener {
  std::vector<std::string> uris;
  std::vector<Reason> ends;

  Subscription subscribe(Rig& rig, std::string_view uri = "test://r") {
    return rig.client().resources().subscribe(
        uri, [this](const ResourceUpdate& update) { uris.push_back(update.uri); },
        {.on_end = [this](const SubscriptionEnd& end) { ends.push_back(end.reason); }});
  }
};

void announce_update(Rig& rig, std::string_view uri = "test://r") {
  rig.loop.settle();
  rig.server.notify("notifications/resources/updated", {{"uri", uri}});
  rig.loop.settle();
}

TEST_CASE("two handles on one URI work independently") {
  IN_BOTH_ERAS(rig) {
    const std::string_view ending = is_modern(revision) ? "notifications/cancelled" : "resources/unsubscribe";
    Listener first;
    Listener second;
    Subscription one = first.subscribe(rig);
    Subscription two = second.subscribe(rig);
    announce_update(rig);
    announce_update(rig, "test://other");
    one.reset();
    announce_update(rig);
    CHECK(rig.count(ending) == (is_modern(revision) ? 1 : 0));
    CHECK(two.active());
    two = {};
    announce_update(rig);
    CHECK(rig.count(ending) == (is_modern(revision) ? 2 : 1));
    CHECK(first.uris.size() == 1);
    CHECK(second.uris.size() == 2);
    CHECK(first.ends.empty());
  }
}

TEST_CASE("an update may name a part of the resource") {
  Rig rig(Revision::v2025_11_25);
  Listener listener;
  const Subscription folder = listener.subscribe(rig, "file:///a");
  for (const char* uri : {"file:///a/b", "file:///ab", "file:///a#top"})
    rig.server.send_raw(
        Json{{"jsonrpc", "2.0"}, {"method", "notifications/resources/updated"}, {"params", {{"uri", uri}}}}.dump());
  rig.loop.settle();
  CHECK(listener.uris == std::vector<std::string>{"file:///a/b", "file:///a#top"});
}

TEST_CASE("each list has its own changes, and an acknowledged subscription has no time limit") {
  IN_BOTH_ERAS(rig) {
    std::string heard;
    const Subscription tools = rig.client().tools().watch([&] { heard += 't'; });
    const Subscription resources = rig.client().resources().watch([&] { heard += 'r'; });
    const Subscription prompts = rig.client().prompts().watch([&] { heard += 'p'; });
    rig.loop.advance(24h);
    for (const std::string list : {"prompts", "tools", "resources"})
      rig.server.notify("notifications/" + list + "/list_changed");
    rig.loop.settle();
    CHECK(heard == "ptr");
  }
}

TEST_CASE("a subscription that the server refuses, declines or ignores fails") {
  IN_BOTH_ERAS(rig) {
    const std::string_view method = find_method(Action::subscribe, revision)->name;
    Listener listener;
    rig.server.on(method, [](const FakeRequest& request) { request.fail(-32602, "No such resource"); });
    CHECK_THROWS_AS(static_cast<void>(listener.subscribe(rig)), RpcError);
    rig.server.on(method, [](const FakeRequest&) {});
    CHECK_THROWS_AS(static_cast<void>(listener.subscribe(rig)), TimeoutError);
    if (!is_modern(revision)) continue;
    rig.server.on(method, [](const FakeRequest& listen) {
      listen.notify("notifications/subscriptions/acknowledged",
                    {{"_meta", {{"io.modelcontextprotocol/subscriptionId", listen.id()}}}, {"notifications", {}}});
    });
    CHECK_CONTAINS(thrown<ProtocolError>([&] { return listener.subscribe(rig); }).what(), "declined");
    CHECK(listener.ends.empty());
  }
}

TEST_CASE("a subscription tells its owner when it ends, and why") {
  for (const std::string_view how : {R"("result":{})", R"("error":{"code":1,"message":"bye"})", "cancelled"}) {
    Rig rig;
    Listener listener;
    const Subscription subscription = listener.subscribe(rig);
    const Json id = rig.server.received("subscriptions/listen")[0]["id"];
    how == "cancelled" ? rig.server.notify("notifications/cancelled", {{"requestId", id}})
                       : rig.server.send_raw(R"({"jsonrpc":"2.0","id":)" + id.dump() + ',' + std::string(how) + '}');
    announce_update(rig);
    CHECK(listener.ends == std::vector{Reason::server_ended});
    CHECK(listener.uris.empty());
    CHECK(!subscription.active());
  }
  IN_BOTH_ERAS(rig) {
    Listener listener;
    const Subscription subscription = listener.subscribe(rig);
    rig.client().close();
    CHECK(listener.ends == std::vector{Reason::client_closed});
  }
}

TEST_CASE("a reconnect renews a subscription, which hears that it may have missed something") {
  IN_BOTH_ERAS(rig) {
    Listener listener;
    const Subscription subscription = listener.subscribe(rig);
    rig.server.crash();
    rig.loop.settle();
    CHECK(!subscription.active());
    rig.client().reconnect();
    CHECK(subscription.active());
    CHECK(listener.uris.size() == 1);
    announce_update(rig);
    CHECK(listener.uris.size() == 2);

    rig.server.declare({{"resources", {}}});
    rig.client().reconnect();
    CHECK(listener.ends == std::vector{Reason::connection_lost, Reason::connection_lost, Reason::refused});
  }
}

TEST_CASE("a renewal that finds the session expired again still succeeds in the end") {
  Rig rig(Revision::v2025_11_25);
  int subscribes = 0;
  rig.intercept([&](const Outgoing& message, Receiver& client) {
    const int turn = message.method == "resources/subscribe" ? ++subscribes : 0;
    if (turn == 2) client.failed(*message.id, std::make_exception_ptr(ConnectionError("busy", {.http_status = 500})));
    if (turn == 3) client.expired(message.id);
    return turn == 2 || turn == 3;
  });
  Listener listener;
  const Subscription subscription = listener.subscribe(rig);
  rig.client().reconnect();
  rig.loop.advance(1min);
  CHECK(subscription.active());
  CHECK(subscribes == 4);
}

TEST_CASE("unsubscribing is not refused by the limit on calls") {
  Rig rig(Revision::v2025_11_25);
  rig.options.limits.calls = 1;
  rig.add_held_tool();
  Subscription subscription = Listener().subscribe(rig);
  const auto call = rig.client().tools().call_async("held");
  subscription.reset();
  rig.loop.settle();
  CHECK(rig.count("resources/unsubscribe") == 1);
}

TEST_CASE("a listen stream that keeps breaking is opened again, ever more slowly") {
  Rig rig;
  Listener listener;
  rig.server.on("subscriptions/listen", [](const FakeRequest& listen) {
    listen.notify("notifications/subscriptions/acknowledged",
                  {{"_meta", {{"io.modelcontextprotocol/subscriptionId", listen.id()}}},
                   {"notifications", listen.params()["notifications"]}});
    listen.send_raw(R"({"jsonrpc":"2.0","id":)" + listen.id().dump() + ",oops");
  });
  Subscription subscription = listener.subscribe(rig);
  rig.loop.advance(60s);
  const std::size_t opened = rig.count("subscriptions/listen");
  CHECK(opened > 8);
  CHECK(opened < 20);
  subscription.reset();
  rig.loop.advance(60s);
  CHECK(rig.count("subscriptions/listen") == opened);
}

TEST_CASE("subscriptions are renewed side by side") {
  Rig rig(Revision::v2025_11_25);
  std::vector<Subscription> all;
  all.reserve(1000);
  for (int at = 0; at < 1000; ++at)
    all.push_back(rig.client().resources().subscribe("a:" + std::to_string(at), [](auto&&) {}));
  rig.server.inject("resources/subscribe", {.kind = Fault::Kind::delay, .delay = 10ms, .times = 1000});
  rig.client().reconnect();
  CHECK(rig.loop.elapsed() == 10ms);
  CHECK(std::ranges::all_of(all, &Subscription::active));
}

TEST_CASE("a change that finds the queue full is merged into one for the whole resource") {
  Rig rig(Revision::v2025_11_25);
  rig.options.limits.callback_queue_bytes = 10'000;
  std::vector<std::string> changed;
  const Subscription folder = rig.client().resources().subscribe(
      "file:///a", [&](const ResourceUpdate& update) { changed.push_back(update.uri); });
  for (int part = 0; part < 1000; ++part)
    rig.server.send_raw(R"({"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":"file:///a/)" +
                        std::to_string(part) + "\"}}");
  // The full queue holds the input on a timer, which keeps the queue alive until it has run.
  rig.loop.advance(1s);
  CHECK(changed.size() < 100);
  CHECK(changed.back() == "file:///a");
}

TEST_CASE("a job that the executor drops does not silence later changes") {
  Rig rig(Revision::v2025_11_25);
  int changes = 0;
  rig.options.executor = [&, first = true](std::function<void()> job) mutable {
    if (!std::exchange(first, false)) rig.loop.run_outside(internal::WorkKind::event, std::move(job));
  };
  const Subscription watching = rig.client().tools().watch([&] { ++changes; });
  for (int change = 0; change < 2; ++change) {
    rig.server.notify("notifications/tools/list_changed");
    rig.loop.settle();
  }
  CHECK(changes == 1);
}

}  // namespace
}  // namespace parley::test
