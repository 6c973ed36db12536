#include "parley/relay.hpp"

#include "parley/testing/fake_server.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

RelayEvent next_event(const Relay& relay) { return relay.next(std::chrono::seconds(30)).value(); }

Json ask_through(const Relay& relay, const char* request) {
  relay.send(loose(request).set("jsonrpc", "2.0").dump());
  return Json::parse(next_event(relay).text);
}

}  // namespace

TEST_CASE("a relay gives a client its own ids back, in replies, subscriptions and cancellations") {
  testing::FakeServer server({.capabilities = loose("{'tools':{}}")});
  const Relay relay(server.endpoint());
  CHECK(ask_through(relay, "{'id':'a','method':'tools/list'}")["id"] == "a");
  CHECK(ask_through(relay, "{'id':0,'method':'tools/list'}")["id"] == 0);
  const Json opened = ask_through(relay, "{'id':'b','method':'subscriptions/listen','params':{'notifications':{}}}");
  CHECK(opened["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"] == "b");
  relay.send(loose("{'method':'notifications/cancelled','params':{'requestId':'b'}}").dump());
  CHECK(server.wait_for("notifications/cancelled")["params"]["requestId"] ==
        server.wait_for("subscriptions/listen")["id"]);
  relay.close();
  const RelayEvent last = next_event(relay);
  CHECK((last.kind == RelayEvent::Kind::closed && !last.error));
}

TEST_CASE("a relay honours an endpoint's restriction on tools") {
  testing::FakeServer server({.capabilities = loose("{'tools':{}}")});
  server.tool({.name = "read"}, {}).tool({.name = "erase"}, {});
  Endpoint endpoint = server.endpoint();
  endpoint.allows_tool = [](std::string_view name) { return name == "read"; };
  const Relay relay(endpoint);
  CHECK(ask_through(relay, "{'id':1,'method':'tools/list'}")["result"]["tools"].size() == 1);
  CHECK(ask_through(relay, "{'id':2,'method':'tools/call','params':{'name':'erase'}}")["error"]["code"] == -32602);
  CHECK(server.received("tools/call").empty());
}

TEST_CASE("a relay keeps noise from the client, leaves no request waiting, and reports a crash") {
  testing::FakeServer server({.capabilities = loose("{'tools':{}}")});
  server.inject("tools/list", {.kind = testing::Fault::Kind::garbage});
  const Relay relay(server.endpoint());
  relay.send("{");
  CHECK(Json::parse(next_event(relay).text)["error"]["code"] == rpc_code::parse_error);
  relay.send(R"({"id":"a","method":"tools/list"})");
  CHECK(next_event(relay).kind == RelayEvent::Kind::problem);
  CHECK(Json::parse(next_event(relay).text)["id"] == "a");
  server.send_raw("Ready");
  CHECK(next_event(relay).kind == RelayEvent::Kind::problem);
  server.crash(3);
  const RelayEvent last = next_event(relay);
  REQUIRE(last.error);
  CHECK(thrown<ConnectionError>([&] { std::rethrow_exception(last.error); }).facts().exit_code == 3);
}

}  // namespace parley::test
