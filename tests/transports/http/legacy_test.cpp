// Sessions, the GET stream, and falling back from the probe and from Streamable HTTP.
#include <algorithm>
#include <atomic>

#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

Json tools_changed() { return {{"jsonrpc", "2.0"}, {"method", "notifications/tools/list_changed"}}; }

TEST_CASE("whatever a legacy server makes of the probe, initialize follows once, with no session id") {
  const char* const stray = "Mcp-Session-Id: stray\r\n";
  const std::vector<Script> scripts{
      [=](Visit& visit) { visit.json(400, rpc_error(nullptr, -32000, "Bad Request"), stray); },
      [=](Visit& visit) { visit.json(400, rpc_error("server-error", -32600, "Missing session ID"), stray); },
      [=](Visit& visit) { visit.json(200, rpc_error(visit.message["id"], -32601, "Method not found"), stray); },
      [=](Visit& visit) { visit.result({}, stray); },
      [](Visit& visit) { visit.reply(404); },
      [](Visit& visit) { visit.reply(500, "java.lang.IllegalStateException"); },
      [](Visit& visit) { visit.reply(202); }};
  for (const Script& script : scripts) {
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.what() == "server/discover") script(visit);
    });
    auto client = connect(dial(server.url()));
    CHECK(client.tools().call("echo").text() == "ok");
    // This waits for the GET stream.
    const auto subscription = client.resources().subscribe("file:///log", [](const auto&) {});
    client.close();
    REQUIRE(server.calls("initialize").size() == 1);
    CHECK(server.calls("initialize")[0].header("mcp-session-id").empty());
    for (const char* what : {"notifications/initialized", "GET", "tools/call", "DELETE"}) {
      CHECK(server.calls(what).at(0).header("mcp-session-id") == "session-1");
      CHECK(server.calls(what).at(0).header("mcp-protocol-version") == "2025-11-25");
    }
  }
}

TEST_CASE("when the probe and initialize both fail, both are reported") {
  const MockHttp server(Era::legacy, [](Visit& visit) { visit.reply(visit.what() == "server/discover" ? 500 : 404); });
  const std::string message = thrown<ConnectionError>([&] { return connect(dial(server.url())); }).what();
  CHECK_CONTAINS(message, "500");
  CHECK_CONTAINS(message, "404");
}

TEST_CASE("the GET stream is open before the first call, and carries the server's requests") {
  Events<Visit*> streams;
  Events<Json> answers;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.verb == "GET") {
      streams.add(&visit);
      visit.open_events();
      visit.hang();
    }
    if (visit.message["id"] == "ask") answers.add(visit.message["result"]);
    if (visit.what() != "tools/call") return;
    if (streams.size() == 0) return visit.reply(500);
    streams.wait()->event({{"jsonrpc", "2.0"}, {"id", "ask"}, {"method", "roots/list"}});
    visit.result(text_result(answers.wait()["roots"][0]["uri"].as_string()));
  });
  const auto roots = [](const RootsRequest&) { return std::vector<Root>{{.uri = "file:///here"}}; };
  CHECK(connect(dial(server.url(), {.max_requests = 1}), {.handlers = {.roots = roots}}).tools().call("echo").text() ==
        "file:///here");
}

TEST_CASE("a client with no handler calls before the GET stream is open, but watches only after") {
  Events<int> may_open;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.what() == "initialize")
      visit.result({{"protocolVersion", "2025-11-25"}, {"capabilities", {{"tools", {{"listChanged", true}}}}}});
    if (visit.what() != "GET") return;
    may_open.wait();
    visit.open_events();
    visit.hang();
  });
  const Client client = connect(dial(server.url()));
  auto watching = client.tools().watch_async([] {});
  client.ping();
  CHECK(!watching.ready());
  may_open.add(0);
  CHECK(watching.get().active());
}

TEST_CASE("the GET stream is opened again from its last event") {
  Events<bool> changes;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.verb != "GET") return;
    visit.open_events();
    if (visit.header("last-event-id") != "e1") {
      visit.send("id: e1\nretry: 10\ndata:\n\n");
      return visit.end_events();
    }
    changes.wait();
    visit.event(tools_changed());
    visit.hang();
  });
  const auto client = connect(dial(server.url()));
  const auto watch = client.tools().watch([&] { changes.add(true); });
  changes.add(false);
  CHECK(changes.wait(2));
  CHECK(server.calls("GET").size() == 2);
}

TEST_CASE("a GET stream that closes at once is not opened in a tight loop") {
  using Clock = std::chrono::steady_clock;
  Events<Clock::time_point> opened;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.verb == "GET") {
      opened.add(Clock::now());
      visit.open_events();
      visit.end_events();
    }
  });
  const auto client = connect(dial(server.url()));
  CHECK(opened.wait(3) - opened.wait(1) >= std::chrono::milliseconds(375));
}

TEST_CASE("a reply is fetched with Last-Event-ID after the delay that the server named") {
  using Clock = std::chrono::steady_clock;
  for (const bool cleanly : {true, false}) {
    Events<Json> replies;
    Events<Clock::time_point> times;
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.what() == "tools/call") {
        replies.add(visit.response(text_result("resumed")));
        visit.open_events();
        times.add(Clock::now());
        visit.send("id: e7\nretry: 300\ndata:\n\n");
        cleanly ? visit.end_events() : visit.drop();
      } else if (visit.header("last-event-id") == "e7") {
        times.add(Clock::now());
        visit.open_events();
        visit.event(replies.wait());
        visit.hang();
      }
    });
    CHECK(connect(dial(server.url())).tools().call("echo").text() == "resumed");
    CHECK(times.wait(2) - times.wait(1) >= std::chrono::milliseconds(300));
    CHECK(server.calls("tools/call").size() == 1);
  }
}

TEST_CASE("a call that cannot be resumed fails, and is not sent again") {
  for (const Era era : {Era::legacy, Era::modern}) {
    const MockHttp server(era, [](Visit& visit) {
      if (visit.what() == "tools/call") {
        visit.open_events();
        visit.send("id: 1\nretry: 1\n\n");
        visit.end_events();
      }
      if (visit.headers.contains("last-event-id")) visit.reply(404);
    });
    const auto error = thrown<ConnectionError>([&] { return connect(dial(server.url())).tools().call("echo"); });
    CHECK(error.delivery() == Delivery::outcome_unknown);
    CHECK(server.calls("tools/call").size() == 1);
    const auto resumes = [](const HttpCall& call) { return call.headers.contains("last-event-id"); };
    CHECK(std::ranges::count_if(server.calls("GET"), resumes) == (era == Era::legacy ? 1 : 0));
  }
}

TEST_CASE("an expired session is renewed once for all calls, with its subscriptions") {
  for (const int status : {404, 400}) {
    std::atomic<bool> expired = false;
    std::atomic<int> runs = 0;
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (expired && visit.header("mcp-session-id") == "session-1")
        return visit.json(status, rpc_error(nullptr, -32000, status == 400 ? "No valid Session ID provided" : ""));
      if (visit.what() == "tools/call") ++runs;
    });
    Events<ServerDescription> reconnects;
    const auto client = connect(dial(server.url()), {.on_reconnect = reconnects.sink()});
    const auto subscription = client.resources().subscribe("file:///log", [](const auto&) {});
    expired = true;
    std::vector<Call<ToolResult>> calls;
    while (calls.size() < 20) calls.push_back(client.tools().call_async("echo"));
    for (auto& call : calls) CHECK(call.get().text() == "ok");
    reconnects.wait();
    CHECK(runs == 20);
    CHECK(server.calls("initialize").size() == 2);
    CHECK(server.calls("resources/subscribe").at(1).header("mcp-session-id") == "session-2");
  }
}

TEST_CASE("an idle client learns from the GET stream that its session expired") {
  std::atomic<int> streams = 0;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.what() == "ping" && visit.header("mcp-session-id") == "session-1") visit.reply(404);
    if (visit.verb != "GET") return;
    if (++streams == 1) {
      visit.open_events();
      visit.send("retry: 100\n\n");
      visit.end_events();
    } else {
      visit.reply(404);
    }
  });
  Events<ServerDescription> reconnects;
  const auto client = connect(dial(server.url()), {.on_reconnect = reconnects.sink()});
  reconnects.wait();
  client.ping();
  CHECK(server.calls("initialize").size() == 2);
}

TEST_CASE("any 2xx will do for a notification") {
  const std::vector<Script> scripts{[](Visit& visit) { visit.reply(204); },
                                    [](Visit& visit) { visit.json(200, nullptr); },
                                    [](Visit& visit) {
                                      visit.open_events();
                                      visit.hang();
                                    }};
  for (const Script& script : scripts) {
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.what() == "notifications/initialized") script(visit);
    });
    CHECK(connect(dial(server.url()), {.strict = true}).tools().call("echo").text() == "ok");
  }
}

TEST_CASE("a server that never answers a notification, GET or DELETE is still usable") {
  const MockHttp server(Era::legacy, [](Visit& visit) {
    if (!visit.message.contains("id")) visit.hang();
  });
  const auto client = connect(dial(server.url()));
  CHECK(client.tools().call("echo").text() == "ok");
  client.close_async().get();
  CHECK(server.calls("DELETE").size() == 1);
}

TEST_CASE("a legacy call is cancelled with a notification") {
  Events<Json> ids;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.what() == "tools/call") {
      ids.add(visit.message["id"]);
      visit.hang();
    }
    if (visit.what() == "notifications/cancelled") ids.add(visit.message["params"]["requestId"]);
  });
  const auto client = connect(dial(server.url()));
  const auto call = client.tools().call_async("echo");
  ids.wait();
  call.cancel();
  CHECK(ids.wait(2) == ids.wait(1));
}

TEST_CASE("HTTP+SSE is tried when initialize gets 400, 404 or 405") {
  for (const int status : {400, 404, 405}) {
    Events<Visit*> streams;
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.verb == "GET") {
        visit.open_events();
        streams.add(&visit);
        visit.send("event: endpoint\ndata: /messages?session=1\n\n");
        return visit.hang();
      }
      if (visit.target != "/messages?session=1") return visit.reply(status);
      visit.reply(202, "Accepted");
      const Json hello = {{"protocolVersion", "2024-11-05"}, {"capabilities", {{"tools", {}}}}};
      if (visit.what() == "initialize") streams.wait()->event(visit.response(hello));
      if (visit.what() == "tools/call") streams.wait()->event(visit.response(text_result("old")));
      if (visit.what() == "ping") streams.wait()->drop();
    });
    const auto client = connect(dial(server.url()));
    CHECK(client.revision() == Revision::v2024_11_05);
    CHECK(client.tools().call("echo").text() == "old");
    CHECK_CONTAINS(thrown<ConnectionError>([&] { client.ping(); }).what(), "event stream");
  }
}

TEST_CASE("an HTTP+SSE endpoint on another origin is refused") {
  const MockHttp elsewhere(Era::legacy);
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.verb != "GET") return visit.reply(405);
    visit.open_events();
    visit.send("event: endpoint\ndata: " + elsewhere.url() + "\n\n");
    visit.hang();
  });
  CHECK_CONTAINS(thrown<ConnectionError>([&] { return connect(dial(server.url())); }).what(), elsewhere.url());
  CHECK(elsewhere.calls().empty());
}

}  // namespace
}  // namespace parley::test
