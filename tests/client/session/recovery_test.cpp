#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

TEST_CASE("when the server dies a tool call fails, and is never replayed") {
  IN_BOTH_ERAS(rig) {
    rig.options.restart = true;
    rig.server.inject("tools/call", {Fault::Kind::crash}).inject("custom/read", {Fault::Kind::crash});
    const auto error = thrown<ConnectionError>([&] { return rig.client().tools().call("t"); });
    CHECK(error.delivery() == Delivery::outcome_unknown);
    CHECK(error.facts().exit_code == 1);
    CHECK_THROWS_AS(rig.client().request("custom/read"), ConnectionError);
    rig.client().ping();
    CHECK(rig.count("tools/call") == 1);
    CHECK(rig.count("custom/read") == 1);
  }
}

TEST_CASE("reads, and calls that opt in, are sent again a bounded number of times") {
  Rig rig;
  rig.server.inject("resources/read", {Fault::Kind::crash}).inject("tools/call", {Fault::Kind::crash});
  CHECK(rig.client().resources().read("test://r").text() == "text");
  CHECK(rig.client().tools().call("t", {}, {.repeatable = true}).text() == "done");
  rig.server.inject("prompts/list", {.kind = Fault::Kind::crash, .times = 99});
  CHECK_THROWS_AS(rig.client().prompts().list(), ConnectionError);
  CHECK(rig.count("prompts/list") == 3);
}

TEST_CASE("a modern server is started again by the next call, and a legacy one by reconnect") {
  IN_BOTH_ERAS(rig) {
    std::vector<ServerDescription> told;
    rig.options.on_reconnect = [&](const ServerDescription& server) { told.push_back(server); };
    rig.client().logging().set_level(LogLevel::error);
    rig.server.declare({{"tools", {}}, {"logging", {}}, {"novel", {}}}).crash(3);
    rig.loop.advance(1h);
    CHECK(!rig.client().connected());
    CHECK(rig.server.connections() == 1);

    if (!is_modern(revision)) {
      const auto error = thrown<ConnectionError>([&] { return rig.client().tools().list(); });
      CHECK(error.delivery() == Delivery::not_sent);
      CHECK(error.facts().exit_code == 3);
      CHECK_CONTAINS(error.what(), "reconnect()");
      rig.client().reconnect();
      CHECK(rig.count("logging/setLevel") == 2);
    }
    auto first = rig.client().tools().call_async("t");
    CHECK(rig.client().tools().call("t").text() == first.get().text());
    CHECK(rig.server.connections() == 2);
    CHECK(!rig.client().prompts());
    REQUIRE(told.size() == 1);
    CHECK(told[0].capabilities.has("novel"));
  }
}

TEST_CASE("a read in flight survives reconnect") {
  IN_BOTH_ERAS(rig) {
    rig.server.inject("tools/list", {Fault::Kind::drop});
    auto listing = rig.client().tools().list_async();
    rig.client().reconnect();
    CHECK(listing.get().size() == 1);
  }
}

TEST_CASE("a reconnect checks require and the gate again") {
  for (const bool required : {true, false}) {
    Rig rig;
    if (required) rig.options.require = {"prompts"};
    rig.client();
    rig.server.declare({{"resources", {}}}).crash();
    rig.loop.settle();
    CHECK(thrown<CapabilityError>([&] { return rig.client().tools().call("t"); }).capability() ==
          (required ? "prompts" : "tools"));
    CHECK(rig.count("tools/call") == 0);
    CHECK(rig.client().connected() == !required);
  }
}

TEST_CASE("restarts of a server that keeps dying back off, up to a bound") {
  Rig rig;
  rig.server.inject("tools/call", {.kind = Fault::Kind::crash, .times = 99});
  std::vector<Duration> waits;
  for (int call = 0; call < 14; ++call) {
    const Duration before = rig.loop.elapsed();
    CHECK_THROWS_AS(rig.client().tools().call("t"), ConnectionError);
    waits.push_back(rig.loop.elapsed() - before);
  }
  CHECK(waits[1] == 0s);
  CHECK(waits[2] > 0s);
  CHECK(waits.back() > 5s);
  CHECK(std::ranges::max(waits) <= 10s);
}

TEST_CASE("-32022 on a call leads to a new negotiation and one more try") {
  Rig rig;
  rig.server.tool({.name = "t"}, [&](const FakeRequest& call) {
    rig.count("server/discover") == 1 ? call.fail(-32022, "Unsupported") : call.reply_text("ok");
  });
  CHECK(rig.client().tools().call("t").text() == "ok");
  CHECK(rig.server.connections() == 1);
}

TEST_CASE("closing during a reconnect ends both") {
  Rig rig;
  rig.client();
  rig.server.on("server/discover", [](const FakeRequest&) {}).crash();
  rig.loop.settle();
  auto waiting = rig.client().tools().call_async("t");
  auto reconnecting = rig.client().reconnect_async();
  rig.loop.settle();
  rig.client().close();
  CHECK_THROWS_AS(waiting.get(), ConnectionError);
  CHECK_THROWS_AS(reconnecting.get(), ConnectionError);
}

TEST_CASE("on_disconnect tells of a lost connection and of a failed attempt, and not of closing") {
  IN_BOTH_ERAS(rig) {
    std::vector<ConnectionError> losses;
    rig.options.on_disconnect = [&](const ConnectionError& why) { losses.push_back(why); };
    rig.client();
    rig.server.crash(3);
    rig.loop.settle();
    REQUIRE(losses.size() == 1);
    CHECK(losses[0].facts().exit_code == 3);
    CHECK(rig.client().recoverable() == is_modern(revision));

    for (const std::string_view greeting : {"server/discover", "initialize"})
      rig.server.on(greeting, [](const FakeRequest& request) { request.fail(1, "not now"); });
    CHECK_THROWS_AS(rig.client().reconnect(), RpcError);
    REQUIRE(losses.size() == 2);
    CHECK_CONTAINS(losses[1].what(), "not now");
    rig.client().close();
    CHECK(losses.size() == 2);
    CHECK(!rig.client().recoverable());
  }
}

TEST_CASE("a transport's thread that outruns the loop loses its own connection") {
  Rig rig;
  rig.options.limits.receive_queue_bytes = 10'000;
  rig.add_held_tool();
  auto call = rig.client().tools().call_async("held");
  rig.loop.settle();
  for (int line = 0; line < 1000; ++line) rig.server.notify("notifications/other");
  CHECK(thrown<LimitError>([&] { return call.get(); }).limit() == "receive_queue_bytes");
}

}  // namespace
}  // namespace parley::test
