// When a hub lists a server again.
#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

/// Each listing has one tool, which is named after the listing's number.
FakeServer counting_server(std::int64_t ttl_ms, bool announces = false) {
  FakeServer server({.capabilities = {{"tools", {{"listChanged", announces}}}}});
  server.on("tools/list", [ttl_ms, count = std::make_shared<int>()](const FakeRequest& list) {
    list.reply({{"tools", Json::array({Json{{"name", std::to_string(++*count)}}})}, {"ttlMs", ttl_ms}});
  });
  return server;
}

TEST_CASE("a list is renewed on the first use after its ttlMs, and never by polling") {
  for (const bool announces : {false, true}) {
    const FakeServer server = counting_server(60'000, announces);
    TimedHub rig({{"s", server.endpoint()}});
    rig.loop->advance(59s);
    rig.hub.wait();
    CHECK(names_of(rig.hub.tools()) == Names{"s__1"});
    rig.loop->advance(24h);
    CHECK(server.received("tools/list").size() == 1);

    for (int use = 0; use < 10; ++use) CHECK(names_of(rig.hub.tools()) == Names{"s__1"});
    rig.loop->settle();
    CHECK(names_of(rig.hub.tools()) == Names{"s__2"});
    rig.loop->advance(60s);
    rig.hub.wait();
    CHECK(names_of(rig.hub.tools()) == Names{"s__3"});
  }
}

TEST_CASE("with a ttlMs of zero, announcements are relied on where there are any") {
  for (const bool announces : {false, true}) {
    TimedHub rig({{"s", counting_server(0, announces).endpoint()}});
    rig.hub.wait();
    CHECK(names_of(rig.hub.tools()) == Names{"s__1"});
    rig.loop->advance(1s);
    rig.hub.wait();
    CHECK(names_of(rig.hub.tools()) == Names{announces ? "s__1" : "s__2"});
  }
}

TEST_CASE("each page has a ttlMs of its own") {
  FakeServer server({.capabilities = {{"tools", {}}}});
  int first_pages = 0;
  int last_pages = 0;
  server.on("tools/list", [&](const FakeRequest& list) {
    if (list.params().contains("cursor")) {
      list.reply({{"tools", Json::array({Json{{"name", std::to_string(++last_pages)}}})}, {"ttlMs", 5000}});
    } else {
      ++first_pages;
      list.reply({{"tools", Json::array({Json{{"name", "a"}}})}, {"ttlMs", 600'000}, {"nextCursor", "more"}});
    }
  });
  TimedHub rig({{"s", server.endpoint()}});
  first_pages = 0;
  for (const char* last : {"s__1", "s__2"}) {
    rig.loop->advance(3s);
    rig.hub.wait();
    CHECK(names_of(rig.hub.tools()) == Names{"s__a", last});
  }
  CHECK(first_pages == 0);
}

TEST_CASE("a list that cannot be renewed stays on offer, and holds up wait no longer than a start would") {
  FakeServer server = counting_server(1000);
  TimedHub rig({{"s", server.endpoint()}}, {.patience = 5s});
  server.inject("tools/list", {.kind = testing::Fault::Kind::drop});
  rig.loop->advance(1s);
  rig.hub.wait();
  CHECK(rig.loop->elapsed() == 6s);
  rig.loop->advance(2min);
  CHECK_CONTAINS(rig.hub.status("s").problem, "could not be listed");
  CHECK(names_of(rig.hub.tools()) == Names{"s__1"});
  rig.hub.wait();
  CHECK(names_of(rig.hub.tools()) == Names{"s__2"});
}

TEST_CASE("a server that announces a change after every listing is listed at a bounded rate") {
  for (const Revision revision : both_eras) {
    FakeServer server = server_with("s", {"x"}, revision);
    server.on("tools/list", [&server](const FakeRequest& list) {
      list.reply({{"tools", Json::array({Json{{"name", "x"}}})}});
      server.notify("notifications/tools/list_changed");
    });
    TimedHub rig({{"s", server.endpoint()}});
    rig.loop->advance(100s);
    // About one a second, less up to a quarter of jitter, after a quick start.
    CHECK(server.received("tools/list").size() >= 100);
    CHECK(server.received("tools/list").size() <= 145);
    CHECK(rig.hub.call("s__x").text() == "s/x");
  }
}

}  // namespace
}  // namespace parley::test
