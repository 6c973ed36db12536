// Typed calls, checks and approval.
#include <stop_token>

#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

struct Trip {
  std::string city;
  std::optional<int> days;
  void fields(auto& field) {
    field("city", city);
    field("days", days);
  }
};

struct Quote {
  Trip trip;
  std::vector<double> prices;
  void fields(auto& field) {
    field("trip", trip);
    field("prices", prices);
  }
};

FakeServer travel_server() {
  FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "quote",
               .input_schema = {{"type", "object"}, {"required", Json::array({"city"})}},
               .output_schema = Json{{"required", Json::array({"prices"})}}},
              [](const FakeRequest& call) {
                const Json& city = call.arguments()["city"];
                if (city == "Atlantis") return call.reply({{"isError", true}});
                Json quote = {{"trip", call.arguments()}};
                if (city != "Nowhere") quote.set("prices", Json::array({1.5, city == "Oz" ? Json("free") : Json(2)}));
                call.progress(1);
                call.reply({{"structuredContent", quote}});
              });
  return server;
}

TEST_CASE("a struct goes in and a struct comes out, or the error names the path and carries the result") {
  const FakeServer server = travel_server();
  const Client client = connect(server.endpoint());
  const auto quote = client.tools().call<Quote>("quote", Trip{"Oslo", 3});
  CHECK(quote.trip.days == 3);
  CHECK(quote.prices == std::vector{1.5, 2.0});
  CHECK(server.wait_for("tools/call")["params"]["arguments"] == Json{{"city", "Oslo"}, {"days", 3}});

  Events<std::string> cities;
  client.tools().call_async<Quote>("quote", {{"city", "Rome"}}).then([&](Outcome<Quote> outcome) {
    cities.add(outcome.get().trip.city);
  });
  CHECK(cities.wait() == "Rome");

  const auto refusal = [&](const char* city) {
    return thrown<ValidationError>([&] { return client.tools().call<Quote>("quote", Trip{city, {}}); });
  };
  CHECK(refusal("Oz").violations() == std::vector<Violation>{{"/prices/1", R"(must be a number, not "free")"}});
  CHECK(refusal("Oz").result().value_or(nullptr)["structuredContent"]["trip"]["city"] == "Oz");
  CHECK(refusal("Atlantis").result().value_or(nullptr)["isError"] == true);
  CHECK(thrown<ValidationError>([] { return structured<Quote>({}); }).result().has_value());
}

TEST_CASE("a hub checks arguments and results") {
  const FakeServer server = travel_server();
  const Hub hub = ready_hub({{"s", server.endpoint()}});
  CHECK_CONTAINS(thrown<ValidationError>([&] { return hub.call("s__quote"); }).what(), "/city is required");
  CHECK(server.received("tools/call").empty());
  CHECK(thrown<ValidationError>([&] { return hub.call("s__quote", Trip{"Nowhere", {}}); }).result().has_value());
  CHECK(hub.call<Quote>("s__quote", Trip{"Oslo", {}}).prices.size() == 2);
  CHECK(hub.call("s__quote", {}, {.check_arguments = false}).structured_content.has_value());
}

TEST_CASE("a hub takes the name that Gemini was given") {
  const FakeServer server = travel_server();
  const Hub hub = ready_hub({{"1trip", server.endpoint()}});
  CHECK(hub.call<Quote>("tool.1trip__quote", Trip{"Oslo", {}}).trip.city == "Oslo");
}

TEST_CASE("only an approved call is sent") {
  const FakeServer server = travel_server();
  const auto approve = [](const ToolUse& use) {
    if (use.arguments["city"] == "Boom") throw std::logic_error("boom");
    return use.tool.server == "s" && use.tool.original_name == "quote" && use.arguments["city"] == "Oslo";
  };
  const Hub hub = ready_hub({{"s", server.endpoint()}}, {.approve = approve});
  CHECK_CONTAINS(thrown<CancelledError>([&] { return hub.call("s__quote", Trip{"Rome", {}}); }).what(), "not approved");
  thrown<std::logic_error>([&] { return hub.call("s__quote", Trip{"Boom", {}}); });
  CHECK(server.received("tools/call").empty());
  CHECK(hub.call<Quote>("s__quote", Trip{"Oslo", {}}).trip.city == "Oslo");

  Events<std::string> events;
  const CallOptions options{.on_progress = [&](const Progress&) { events.add("progress"); }};
  for (const char* city : {"Oslo", "Rome"}) {
    const std::size_t before = events.size();
    hub.call_async("s__quote", Trip{city, {}}, options).then([&](const Outcome<ToolResult>& outcome) {
      events.add(outcome ? "result" : "refusal");
    });
    events.wait(before == 0 ? 2 : 3);
  }
  CHECK(events.all() == Names{"progress", "result", "refusal"});
}

TEST_CASE("an approval sees the caller's tag, and its refusal has a reason and is no cancellation") {
  const auto approve = [](const ToolUse& use, const Reply<bool>& reply) {
    if (use.tag == "thrown") throw RefusedError("not today");
    if (use.tag == "failed") reply.fail(std::make_exception_ptr(RefusedError("ask later")));
    if (use.tag == "plain") reply(false);
  };
  TimedHub rig({{"s", server_with("s", {"x"}).endpoint()}}, {.approve = approve});
  const auto call = [&](const char* tag) { return rig.hub.call("s__x", {}, {.tag = tag}); };
  CHECK(thrown<RefusedError>([&] { return call("thrown"); }).reason() == "not today");
  CHECK_CONTAINS(thrown<RefusedError>([&] { return call("failed"); }).what(), "ask later");
  CHECK(thrown<RefusedError>([&] { return call("plain"); }).server_name() == "s");

  auto cancelled = rig.hub.call_async("s__x");
  cancelled.cancel();
  try {
    cancelled.get();
    FAIL("the call ran");
  } catch (const CancelledError& error) {
    CHECK(dynamic_cast<const RefusedError*>(&error) == nullptr);
  }
}

TEST_CASE("whatever a model gets wrong comes from the call, and what can be put right is") {
  const FakeServer server = travel_server();
  TimedHub rig({{"s", server.endpoint()}, {.name = "off", .disabled = true}});
  const std::vector<std::pair<const char*, Json>> mistakes{{"nothing", {}},      {"s__nothing", {}}, {"off__x", {}},
                                                           {"s__quote", {}},     {"s__quote", 7},    {"s__quote", "{"},
                                                           {"search_tools", {}}, {"call_tool", {}}};
  std::size_t failures = 0;
  for (const auto& [name, arguments] : mistakes) {
    rig.hub.call_async(name, arguments).then([&](const Outcome<ToolResult>& outcome) {
      if (!outcome) ++failures;
    });
  }
  rig.loop->settle();
  CHECK(failures == mistakes.size());
  CHECK(server.received("tools/call").empty());
  CHECK(rig.hub.call<Quote>("s__quote", Json(R"({"city": "Oslo"})")).trip.city == "Oslo");
}

TEST_CASE("a call that waits for approval can be answered later, cancelled, timed out or closed") {
  FakeServer server = server_with("s", {"x"});
  server.tool({.name = "endless"}, [](const FakeRequest&) {});
  Events<Reply<bool>> asked;
  HubOptions options{.approve = [&](const ToolUse&, const Reply<bool>& reply) { asked.add(reply); }};
  const Hub hub = ready_hub({{"s", server.endpoint()}}, options);

  auto cancelled = hub.call_async("s__x");
  Events<int> withdrawn;
  const std::stop_callback on_stop(asked.wait(1).stop_token(), [&] { withdrawn.add(0); });
  cancelled.cancel();
  thrown<CancelledError>([&] { return cancelled.get(); });
  withdrawn.wait();
  asked.wait(1)(true);

  std::stop_source stop;
  auto stopped = hub.call_async("s__x", {}, {.stop = stop.get_token()});
  asked.wait(2);
  stop.request_stop();
  thrown<CancelledError>([&] { return stopped.get(); });

  auto later = hub.call_async("s__x");
  CHECK(!later.ready());
  asked.wait(3)(true);
  CHECK(later.get().text() == "s/x");
  CHECK(server.received("tools/call").size() == 1);

  auto running = hub.call_async("s__endless");
  asked.wait(4)(true);
  server.wait_for("tools/call", 2);
  running.cancel();
  thrown<CancelledError>([&] { return running.get(); });

  auto abandoned = hub.call_async("s__x");
  hub.close();
  CHECK(thrown<ConnectionError>([&] { return abandoned.get(); }).delivery() == Delivery::not_sent);
  thrown<ConnectionError>([&] { return hub.call("s__x"); });

  options.client.input_timeout = Duration(1);
  thrown<TimeoutError>([&] { return ready_hub({{"s", server.endpoint()}}, options).call("s__x"); });
  const HubOptions silent{.approve = [](const ToolUse&, const Reply<bool>&) {}};
  thrown<CancelledError>([&] { return ready_hub({{"s", server.endpoint()}}, silent).call("s__x"); });
}

}  // namespace
}  // namespace parley::test
