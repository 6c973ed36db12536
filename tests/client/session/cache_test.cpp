#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

/// Each read says how many there have been, with these hints.
void serve_counter(Rig& rig, const Json& hints, std::size_t padding = 0) {
  rig.server.on("resources/read", [&rig, hints, padding](const FakeRequest& read) {
    const Json contents =
        Json::array({{{"uri", read.params()["uri"]}, {"text", std::to_string(rig.count("resources/read"))}}});
    read.reply(Json(hints).set("contents", contents).set("padding", std::string(padding, 'x')));
  });
}

std::string read_counter(Rig& rig, CallOptions options = {}, std::string_view uri = "test://r") {
  return rig.client().resources().read(uri, std::move(options)).text();
}

TEST_CASE("a result is served until its ttlMs runs out, unless the caller bypasses it") {
  IN_BOTH_ERAS(rig) {
    serve_counter(rig, {{"ttlMs", 1000}});
    CHECK(read_counter(rig) == "1");
    rig.loop.advance(999ms);
    CHECK(read_counter(rig) == "1");
    CHECK(read_counter(rig, {.meta = {{"traceparent", "00-a-b-01"}}}) == "1");
    rig.loop.advance(1ms);
    CHECK(read_counter(rig) == "2");
    CHECK(read_counter(rig, {.bypass_cache = true}) == "3");
    CHECK(read_counter(rig) == "3");
    CHECK(read_counter(rig, {}, "test://other") == "4");
    CHECK(read_counter(rig, {.meta = {{"tenant", "b"}}}) == "5");
    CHECK(read_counter(rig, {.headers = {{"Authorization", "another user"}}}) == "6");
    CHECK(rig.client().request("resources/read", {{"uri", "test://r"}})["contents"][0]["text"] == "7");
    CHECK(read_counter(rig) == "3");
    rig.client().reconnect();
    CHECK(read_counter(rig) == "8");
  }
}

TEST_CASE("without a usable hint nothing is served") {
  for (const Json& hints : {Json(), Json{{"ttlMs", 0}}, Json{{"ttlMs", -5}}, Json{{"ttlMs", "1000"}}}) {
    Rig rig(Revision::v2025_11_25);
    serve_counter(rig, hints);
    CHECK(read_counter(rig) == "1");
    CHECK(read_counter(rig) == "2");
  }
}

TEST_CASE("a private result is not kept where the credentials can change") {
  for (const std::string_view scope : {"private", "public"}) {
    Rig rig;
    rig.endpoint.changing_credentials = true;
    serve_counter(rig, {{"ttlMs", 1000}, {"cacheScope", scope}});
    read_counter(rig);
    CHECK(read_counter(rig) == (scope == "public" ? "1" : "2"));
  }
}

TEST_CASE("a notification evicts before the user hears of it") {
  IN_BOTH_ERAS(rig) {
    serve_counter(rig, {{"ttlMs", 1000}});
    rig.server.reply("prompts/list", {{"ttlMs", 1000}});
    std::string seen;
    const Subscription updates =
        rig.client().resources().subscribe("test://r", [&](const ResourceUpdate&) { seen = read_counter(rig); });
    const Subscription changes = rig.client().prompts().watch([&] { rig.client().prompts().list(); });
    read_counter(rig);
    rig.client().prompts().list();
    rig.client().prompts().list();
    rig.server.notify("notifications/resources/updated", {{"uri", "test://r"}});
    rig.server.notify("notifications/prompts/list_changed");
    rig.loop.settle();
    CHECK(seen == "2");
    CHECK(rig.count("prompts/list") == 2);
  }
}

TEST_CASE("a fetch that raced an invalidation is not stored") {
  IN_BOTH_ERAS(rig) {
    rig.server.on("tools/list", [](const FakeRequest& list) {
      list.notify("notifications/tools/list_changed");
      list.reply({{"ttlMs", 1000}});
    });
    rig.client().tools().list();
    rig.client().tools().list();
    CHECK(rig.count("tools/list") == 2);
  }
}

TEST_CASE("a result that needed further input is not stored") {
  Rig rig;
  rig.server.on("resources/read", [](const FakeRequest& read) {
    read.reply(read.params().contains("requestState") ? Json{{"ttlMs", 9000}}
                                                      : Json{{"resultType", "input_required"}, {"requestState", "s"}});
  });
  read_counter(rig);
  read_counter(rig);
  CHECK(rig.count("resources/read") == 4);
}

TEST_CASE("the cache is bounded, and drops what was used longest ago") {
  Rig rig;
  rig.options.limits.cache_bytes = 250'000;
  serve_counter(rig, {{"ttlMs", 1e30}}, 100'000);
  std::string counts;
  for (const char* uri : {"a:", "b:", "a:", "c:", "a:", "b:"}) counts += read_counter(rig, {}, uri);
  CHECK(counts == "121314");
}

}  // namespace
}  // namespace parley::test
