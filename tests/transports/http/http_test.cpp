// HTTP as both eras share it, and as the modern one adds to it.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <set>

#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

/// A script for the tool call whose `text` is "odd".
Script on_odd_call(Script script) {
  return [script = std::move(script)](Visit& visit) {
    if (visit.message["params"]["arguments"]["text"] == "odd") script(visit);
  };
}

ToolResult odd_call(const Client& client) { return client.tools().call("echo", {{"text", "odd"}}); }

std::size_t connections_to(const MockHttp& server) {
  std::set<int> connections;
  for (const HttpCall& call : server.calls()) connections.insert(call.connection);
  return connections.size();
}

TEST_CASE("dial refuses bad input, and shows no secret") {
  const auto refusal = [](const char* url, const DialOptions& options) -> std::string {
    const std::string message = thrown<UsageError>([&] { return dial(url, options); }).what();
    CHECK(!contains(message, "hunter2"));
    return message;
  };
  const char* const url = "http://localhost/mcp";
  CHECK_CONTAINS(refusal("me:hunter2@localhost/mcp?key=hunter2", {}), "https://");
  CHECK_CONTAINS(refusal(url, {.headers = {{"X-Key", "hunter2\r\nX-More: 1"}}}), "line break");
  CHECK_CONTAINS(refusal(url, {.headers = {{"X-Key: hunter2", ""}}}), "X-Key");
  CHECK_CONTAINS(refusal(url, {.headers = {{"content-length", "1"}}}), "frames");
  CHECK_CONTAINS(refusal(url, {.tls = {.ca_file = "missing.pem"}}), "missing.pem");
  CHECK_CONTAINS(refusal(url, {.oauth = OAuthOptions{.grant = ClientCredentials()}}), "client id");
  CHECK_CONTAINS(refusal(url, {.oauth = OAuthOptions{.client = {.private_key = "hunter2"}}}), "PEM");
  CHECK(dial("http://me:hunter2@localhost/mcp?key=hunter2").name == url);
}

TEST_CASE("a request carries the protocol's headers, the fixed ones and the call's") {
  const MockHttp server(Era::modern);
  const auto client = connect(
      dial(server.url(), {.headers = {{"X-A", "fixed"}, {"X-B", "fixed"}, {"X-Empty", ""}, {"accept", "*/*"}}}));
  client.tools().call("echo", {}, {.headers = {{"x-b", "own"}}});
  const HttpCall call = server.calls("tools/call").at(0);
  CHECK(call.header("accept") == "application/json, text/event-stream");
  CHECK(call.header("mcp-protocol-version") == "2026-07-28");
  CHECK(call.header("mcp-method") + " " + call.header("mcp-name") == "tools/call echo");
  CHECK(call.header("user-agent").starts_with("parley/"));
  CHECK(call.header("x-a") + " " + call.header("x-b") == "fixed own");
  CHECK(call.headers.contains("x-empty"));
  CHECK_THROWS_AS(client.tools().call("echo", {}, {.headers = {{"X-A", "a\nb"}}}), UsageError);
  CHECK(server.calls("tools/call").size() == 1);
}

TEST_CASE("large messages go both ways on one connection") {
  const MockHttp server(Era::modern);
  const auto client = connect(dial(server.url()));
  const std::string text(6'000'000, 'x');
  for (int round = 0; round < 2; ++round) CHECK((client.tools().call("echo", {{"text", text}}).text() == text));
  CHECK(connections_to(server) == 1);
}

TEST_CASE("calls beyond max_requests wait their turn") {
  const MockHttp server(Era::modern);
  const auto client = connect(dial(server.url(), {.max_requests = 8}));
  std::vector<Call<ToolResult>> calls;
  for (std::size_t at = 0; at < 500; ++at)
    calls.push_back(client.tools().call_async("echo", {{"text", std::to_string(at)}}));
  for (std::size_t at = 0; at < calls.size(); ++at) CHECK(calls[at].get().text() == std::to_string(at));
  CHECK(connections_to(server) <= 8);
}

TEST_CASE("replies are read as HTTP and SSE define them") {
  const std::vector<Script> scripts{
      [](Visit& visit) {
        visit.reply(200, visit.response(text_result("ok")).dump(), "content-type: Application/JSON; charset=UTF-8\r\n");
      },
      [](Visit& visit) {
        // One stored deflate block, in zlib's frame.
        const std::string text = visit.response(text_result("ok")).dump();
        std::uint32_t low = 1;
        std::uint32_t high = 0;
        for (const char byte : text) high = (high + (low += static_cast<std::uint32_t>(byte))) % 65521;
        std::string body{'\x78', '\x01', '\x01', static_cast<char>(text.size()), '\0', static_cast<char>(~text.size()),
                         '\xFF'};
        body += text;
        for (const std::uint32_t part : {high >> 8, high, low >> 8, low}) body += static_cast<char>(part);
        visit.reply(200, body, "Content-Type: application/json\r\nContent-Encoding: deflate\r\n");
      },
      [](Visit& visit) {
        visit.open_events("Text/Event-Stream ; charset=utf-8");
        visit.send(": hello\r\rid: 1\r\ndata:\r\n\r\nevent: ping\ndata: not json\n\ndata: {\r");
        visit.send("\ndata: " + visit.response(text_result("ok")).dump().substr(1) + "\r\r");
        visit.end_events();
      },
      [](Visit& visit) {
        visit.open_events();
        visit.event(visit.response(text_result("ok")));
        visit.hang();
      }};
  for (const Script& script : scripts) {
    const MockHttp server(Era::modern, on_odd_call(script));
    CHECK(odd_call(connect(dial(server.url()), {.strict = true})).text() == "ok");
  }
}

TEST_CASE("a connection is kept after a reply on an event stream") {
  const MockHttp server(Era::modern, on_odd_call([](Visit& visit) {
                          visit.open_events();
                          visit.event(visit.response(text_result("ok")));
                          visit.end_events();
                        }));
  const auto client = connect(dial(server.url(), {.max_requests = 1}));
  for (int round = 0; round < 20; ++round) odd_call(client);
  CHECK(connections_to(server) == 1);
}

TEST_CASE("a tool call that got no reply fails as outcome unknown, and is not sent again") {
  const std::vector<Script> scripts{[](Visit& visit) { visit.drop(); },
                                    [](Visit& visit) { visit.reply(202); },
                                    [](Visit& visit) { visit.reply(200, "<html>"); },
                                    [](Visit& visit) { visit.reply(200, R"({"status":"fine"})"); },
                                    [](Visit& visit) {
                                      visit.open_events();
                                      visit.end_events();
                                    },
                                    [](Visit& visit) {
                                      visit.open_events();
                                      visit.send("data: {");
                                      visit.drop();
                                    }};
  for (const Era era : {Era::modern, Era::legacy}) {
    for (const Script& script : scripts) {
      const MockHttp server(era, on_odd_call(script));
      const auto client = connect(dial(server.url()));
      CHECK(thrown<ConnectionError>([&] { return odd_call(client); }).delivery() == Delivery::outcome_unknown);
      CHECK(server.calls("tools/call").size() == 1);
      CHECK(client.tools().call("echo").text() == "ok");
    }
  }
}

TEST_CASE("a list is sent again when its connection dies") {
  std::atomic<int> lists = 0;
  const MockHttp server(Era::modern, [&](Visit& visit) {
    if (visit.what() == "tools/list" && ++lists == 1) visit.drop();
  });
  CHECK(connect(dial(server.url())).tools().list().size() == 1);
  CHECK(lists == 2);
}

TEST_CASE("a server that has stopped gives an error that names it, as not sent") {
  MockHttp server(Era::modern);
  server.stop();
  const auto error = thrown<ConnectionError>([&] { return connect(dial(server.url())); });
  CHECK(error.delivery() == Delivery::not_sent);
  CHECK_CONTAINS(error.what(), server.url());
}

TEST_CASE("a 429 or 5xx fails only its call, with status, body and Retry-After") {
  for (const int status : {429, 500, 503}) {
    const MockHttp server(Era::modern,
                          on_odd_call([=](Visit& visit) { visit.reply(status, "busy", "Retry-After: 7\r\n"); }));
    const auto client = connect(dial(server.url()));
    const ConnectionFacts facts = thrown<ConnectionError>([&] { return odd_call(client); }).facts();
    CHECK(facts.http_status == status);
    CHECK(facts.http_body == "busy");
    CHECK(facts.retry_after == std::chrono::seconds(7));
    CHECK(client.tools().call("echo").text() == "ok");
    CHECK(server.calls("tools/call").size() == 2);
  }
}

TEST_CASE("keys that an error echoes are hidden, but not the protocol's own headers") {
  const MockHttp server(Era::modern, on_odd_call([](Visit& visit) {
                          visit.reply(500, visit.header("x-key") + " " + visit.header("authorization") + " " +
                                               visit.target + " 2026-07-28");
                        }));
  const auto client = connect(dial(server.url() + "?key=secret-one",
                                   {.headers = {{"X-Key", "secret-two"}, {"MCP-Protocol-Version", "2026-07-28"}}}));
  const auto error = thrown<ConnectionError>([&] {
    return client.tools().call("echo", {{"text", "odd"}}, {.headers = {{"Authorization", "Bearer secret-three"}}});
  });
  CHECK(error.facts().http_body == "[redacted] Bearer [redacted] /mcp?key=[redacted] 2026-07-28");
}

TEST_CASE("a JSON-RPC error in a response is that request's, whatever its id") {
  for (const int status : {200, 400, 404}) {
    for (const Json& id : {Json(nullptr), Json("server-error"), Json(987'654), Json("own")}) {
      const MockHttp server(Era::modern, on_odd_call([&](Visit& visit) {
                              visit.json(status, rpc_error(id == "own" ? visit.message["id"] : id, -32602, "no"));
                            }));
      CHECK(thrown<RpcError>([&] { return odd_call(connect(dial(server.url()))); }).code() == -32602);
    }
  }
}

TEST_CASE("307 and 308 are followed within the origin, with the body") {
  for (const int status : {307, 308}) {
    const MockHttp server(Era::modern, [=](Visit& visit) {
      if (visit.target == "/mcp") visit.reply(status, "", "Location: /mcp/\r\n");
    });
    CHECK(odd_call(connect(dial(server.url()))).text() == "odd");
    CHECK(server.calls("tools/call").size() == 1);
  }
}

TEST_CASE("any other redirect is an error that names the location") {
  const MockHttp elsewhere(Era::modern);
  const std::vector<std::tuple<int, std::string, std::string>> cases{
      {307, elsewhere.url(), elsewhere.url()}, {302, "/login?key=secret", "/login\""}, {307, "/mcp", "too many"}};
  for (const auto& one : cases) {
    const MockHttp server(Era::modern, on_odd_call([&](Visit& visit) {
                            visit.reply(std::get<0>(one), "", "Location: " + std::get<1>(one) + "\r\n");
                          }));
    const auto client = connect(dial(server.url(), {.headers = {{"X-Key", "secret"}}}));
    CHECK_CONTAINS(thrown<ConnectionError>([&] { return odd_call(client); }).what(), std::get<2>(one));
  }
  CHECK(elsewhere.calls().empty());
}

TEST_CASE("a modern call is cancelled by closing its stream") {
  Events<std::string> events;
  const MockHttp server(Era::modern, on_odd_call([&](Visit& visit) {
                          visit.open_events();
                          events.add("running");
                          visit.hang();
                          events.add("closed");
                        }));
  auto client = connect(dial(server.url()));
  auto call = client.tools().call_async("echo", {{"text", "odd"}});
  events.wait();
  call.cancel();
  CHECK_THROWS_AS(call.get(), CancelledError);
  CHECK(events.wait(2) == "closed");
  client.close();
  CHECK(server.calls("notifications/cancelled").empty());
  CHECK(server.calls("DELETE").empty());
}

TEST_CASE("after -32020 the tools are listed again, and the call is sent once more") {
  std::atomic<int> lists = 0;
  const MockHttp server(Era::modern, [&](Visit& visit) {
    const Json schema = {{"type", "object"},
                         {"properties", {{"text", {{"type", "string"}, {"x-mcp-header", "Text"}}}}}};
    if (visit.what() == "tools/list" && ++lists > 1)
      visit.result({{"tools", Json::array({Json{{"name", "echo"}, {"inputSchema", schema}}})}});
    if (visit.what() == "tools/call" && visit.header("mcp-param-text") != "odd")
      visit.json(400, rpc_error(visit.message["id"], -32020, "Header mismatch"));
  });
  CHECK(odd_call(connect(dial(server.url()))).text() == "odd");
  CHECK(server.calls("tools/call").size() == 2);
}

TEST_CASE("a reply over the limit fails its call") {
  const std::string text(100'000, 'x');
  const std::vector<Script> scripts{[&](Visit& visit) { visit.result(text_result(text)); },
                                    [&](Visit& visit) {
                                      visit.open_events("application/json");
                                      visit.send(text);
                                      visit.hang();
                                    },
                                    [&](Visit& visit) {
                                      visit.open_events();
                                      visit.send("data: " + text);
                                      visit.hang();
                                    }};
  for (const Script& script : scripts) {
    const MockHttp server(Era::modern, on_odd_call(script));
    const auto client = connect(dial(server.url()), {.limits = {.message_bytes = 50'000}});
    CHECK(thrown<LimitError>([&] { return odd_call(client); }).limit() == "message_bytes");
    CHECK(client.tools().call("echo").text() == "ok");
  }
}

TEST_CASE("messages in flight are bounded in bytes") {
  Events<bool> running;
  const MockHttp server(Era::modern, on_odd_call([&](Visit& visit) {
                          running.add(true);
                          visit.hang();
                        }));
  const auto client = connect(dial(server.url()), {.limits = {.send_queue_bytes = 10'000}});
  const Json arguments = {{"text", "odd"}, {"padding", std::string(6000, 'x')}};
  const auto first = client.tools().call_async("echo", arguments);
  running.wait();
  CHECK(thrown<LimitError>([&] { return client.tools().call("echo", arguments); }).limit() == "send_queue_bytes");
}

// Wine has none.
TEST_CASE("a Unix socket" * doctest::skip(on_windows)) {
  const TempFolder folder;
  const MockHttp server(Era::modern, {}, folder / "mcp.sock");
  CHECK(odd_call(connect(dial("http://localhost/mcp", {.unix_socket = folder / "mcp.sock"}))).text() == "odd");
}

TEST_CASE("a proxy from the options, or from the environment") {
  const MockHttp proxy(Era::modern);
  const MockHttp server(Era::modern);
  connect(dial(server.url(), {.proxy = proxy.origin()}));
  CHECK(proxy.calls().at(0).target == server.url());
  CHECK(server.calls().empty());

  const ScopedVariable variable("http_proxy", proxy.origin());
  connect(dial(server.url()));
  CHECK(server.calls().size() == 1);
  // The mock proxy answers for this name itself.
  connect(dial("http://mcp.invalid/mcp"));
  CHECK(proxy.calls().at(1).target == "http://mcp.invalid/mcp");
}

}  // namespace
}  // namespace parley::test
