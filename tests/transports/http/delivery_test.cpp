// A tool runs once, a healthy call is not lost, and a flood hurts nobody.
#include <atomic>
#include <thread>

#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

ToolResult call_echo(const Client& client) { return client.tools().call("echo"); }

TEST_CASE("a tool's own failure under 400 or 404 is its error, once, even if the session ends with it") {
  for (const int status : {400, 404}) {
    for (const bool session_ends : {false, true}) {
      const MockHttp server(Era::legacy, [&](Visit& visit) {
        if (visit.what() == "tools/call")
          visit.json(status, rpc_error(visit.message["id"], -32603, "charged, but the checkout session is stale"));
        if (visit.what() == "ping" && session_ends) visit.json(404, rpc_error(nullptr, -32001, "Session not found"));
      });
      const auto client = connect(dial(server.url()));
      CHECK(thrown<RpcError>([&] { return call_echo(client); }).code() == -32603);
      CHECK(server.calls("tools/call").size() == 1);
      if (!session_ends) CHECK(server.calls("initialize").size() == 1);
    }
  }
}

TEST_CASE("no status that can follow the work has a tool run again, or is called not sent") {
  for (const int status : {303, 307, 404, 429, 500}) {
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.what() != "tools/call") return;
      const std::string body = status == 404 ? "order not found" : rpc_error(visit.message["id"], -32603, "no").dump();
      visit.reply(status, body, "Location: /mcp\r\n");
    });
    const auto client = connect(dial(server.url()));
    CHECK(thrown<ConnectionError>([&] { return call_echo(client); }).delivery() == Delivery::outcome_unknown);
    CHECK(server.calls("tools/call").size() == 1);
  }
}

TEST_CASE("after a bare 401, a tool call is sent again only if its token is refused for a ping too") {
  for (const bool token_expired : {false, true}) {
    std::atomic<bool> connected = false;
    const MockHttp server(Era::modern, [&](Visit& visit) {
      const bool refused = token_expired ? visit.header("authorization") == "Bearer token-1" : visit.what() != "ping";
      if (connected && refused && visit.what() != "tools/list") visit.reply(401);
    });
    int tokens = 0;
    const auto token = [&](const TokenRequest&) { return "token-" + std::to_string(++tokens); };
    const auto client = connect(dial(server.url(), {.token = token}));
    connected = true;
    if (token_expired) {
      CHECK(call_echo(client).text() == "ok");
    } else {
      CHECK_THROWS_AS(call_echo(client), AuthorizationError);
    }
    CHECK(server.calls("tools/call").size() == (token_expired ? 2 : 1));
  }
}

TEST_CASE("a tool call does not use a connection that its server is about to close") {
  const MockHttp server(Era::modern, [](Visit& visit) {
    if (visit.what() == "tools/call") visit.result(text_result("ok"), "Keep-Alive: timeout=1, max=100\r\n");
  });
  const auto client = connect(dial(server.url()));
  call_echo(client);
  // The idle time is the input.
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  call_echo(client);
  const std::vector<HttpCall> calls = server.calls("tools/call");
  REQUIRE(calls.size() == 2);
  CHECK(calls[0].connection != calls[1].connection);
}

TEST_CASE("a client's sockets close with it") {
  Events<bool> closed;
  const MockHttp server(Era::modern, [&](Visit& visit) {
    if (visit.what() != "tools/call") return;
    visit.result(text_result("ok"));
    visit.hang();
    closed.add(true);
  });
  const Endpoint endpoint = dial(server.url());
  call_echo(connect(endpoint));
  CHECK(closed.wait());
}

TEST_CASE("a burst of events is read whole, and an endless one does not hold up its call's timeout") {
  const Json note = {
      {"jsonrpc", "2.0"}, {"method", "notifications/message"}, {"params", {{"level", "info"}, {"data", 1}}}};
  std::string burst;
  while (burst.size() < 300'000) burst += "data: " + note.dump() + "\n\n";
  for (const bool endless : {false, true}) {
    std::atomic<bool> over = false;
    const MockHttp server(Era::modern, [&](Visit& visit) {
      if (visit.what() != "tools/call") return;
      visit.open_events();
      visit.send(burst);
      while (endless && !over) visit.send(burst);
      visit.event(visit.response(text_result("ok")));
      visit.end_events();
    });
    auto client = connect(dial(server.url()));
    if (endless) {
      CHECK_THROWS_AS(client.tools().call("echo", {}, {.timeout = std::chrono::milliseconds(200)}), TimeoutError);
    } else {
      CHECK(call_echo(client).text() == "ok");
      CHECK(call_echo(client).text() == "ok");
    }
    over = true;
  }
}

TEST_CASE("retry: 0 makes no tight loop, even if each stream brings a message") {
  using Clock = std::chrono::steady_clock;
  Events<Clock::time_point> opened;
  const MockHttp server(Era::legacy, [&](Visit& visit) {
    if (visit.verb != "GET") return;
    opened.add(Clock::now());
    visit.open_events();
    visit.send("retry: 0\n");
    visit.event({{"jsonrpc", "2.0"}, {"method", "notifications/tools/list_changed"}});
    visit.end_events();
  });
  const Clock::time_point start = Clock::now();
  const auto client = connect(dial(server.url()));
  CHECK(opened.wait(3) - start >= std::chrono::milliseconds(350));
}

TEST_CASE("a server's cookies go back to it, after the application's own") {
  const MockHttp server(Era::modern, [](Visit& visit) {
    if (visit.what() != "tools/call") return;
    const bool first = visit.header("cookie") == "own=1";
    visit.result(text_result(visit.header("cookie")),
                 first ? "Set-Cookie: node=a; Path=/\r\nSet-Cookie: old=b\r\n" : "Set-Cookie: old=; Max-Age=0\r\n");
  });
  const auto client = connect(dial(server.url(), {.headers = {{"Cookie", "own=1"}}}));
  CHECK(call_echo(client).text() == "own=1");
  CHECK(call_echo(client).text() == "own=1; node=a; old=b");
  CHECK(call_echo(client).text() == "own=1; node=a");
}

TEST_CASE("JSON labelled as an event stream is read, and so is the reverse") {
  for (const bool json : {true, false}) {
    const MockHttp server(Era::modern, [&](Visit& visit) {
      if (visit.what() != "tools/call") return;
      const std::string reply = visit.response(text_result("read")).dump();
      visit.open_events(json ? "text/event-stream" : "application/json");
      visit.send(json ? reply : "event: message\ndata: " + reply + "\n\n");
      visit.end_events();
    });
    CHECK(call_echo(connect(dial(server.url()))).text() == "read");
  }
}

TEST_CASE("an old route that answers any verb with its endpoint is used at once, and with no POST if so hinted") {
  for (const bool hinted : {false, true}) {
    Events<Visit*> streams;
    const MockHttp server(Era::legacy, [&](Visit& visit) {
      if (visit.target == "/mcp") {
        visit.open_events();
        if (visit.verb == "GET") streams.add(&visit);
        visit.send("event: endpoint\ndata: /messages\n\n");
        visit.hang();
        return;
      }
      visit.reply(202);
      if (visit.what() == "initialize")
        streams.wait()->event(visit.response({{"protocolVersion", "2024-11-05"}, {"capabilities", {}}}));
    });
    CHECK(connect(dial(server.url(), {.try_sse_first = hinted})).revision() == Revision::v2024_11_05);
    CHECK(server.calls("server/discover").size() == (hinted ? 0 : 1));
  }
}

}  // namespace
}  // namespace parley::test
