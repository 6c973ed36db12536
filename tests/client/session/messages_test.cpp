#include <cmath>

#include "tests/support/rig.hpp"
#include "transports/stdio/line_framer.hpp"

namespace parley::test {
namespace {

std::string reply_with(const std::string& result) { return R"({"jsonrpc":"2.0","id":$ID,"result":)" + result + "}"; }
std::string text_reply(const std::string& text) {
  return reply_with(R"({"content":[{"type":"text","text":")" + text + "\"}]}");
}

TEST_CASE("what can be read without guessing is read, with a diagnostic, and strict mode refuses it") {
  using enum DiagnosticKind;
  const std::string ok = text_reply("ok");
  const std::vector<std::tuple<std::string, std::string, DiagnosticKind>> cases{
      {"Server ready!" + ok, "ok", noise},
      {"[INFO] {'a': 1} " + ok, "ok", noise},
      {R"({"level":"info"})" + ok, "ok", noise},
      {"\xEF\xBB\xBF" + ok, "ok", noise},
      {text_reply("a\xFF!"), "a\uFFFD!", invalid_text},
      {text_reply("cut \\ud83d"), "cut \uFFFD", invalid_text},
      {reply_with(R"({"structuredContent":[NaN,-Infinity]})"), "", non_finite_number},
      {R"({"id":$ID,"result":{}})", "", malformed_message},
      {reply_with(R"({"content":[null,{"type":"text","text":"ok","annotations":5}]})"), "ok", malformed_field},
      {reply_with(R"({"content":[{"type":"text"}]})"), "", malformed_field}};
  for (const auto& [line, text, kind] : cases) {
    const std::string shown(line);
    INFO(shown);
    Rig rig;
    rig.answer_raw(line);
    CHECK(rig.client().tools().call("t").text() == text);
    CHECK(rig.diagnosed(kind));

    Rig strict;
    strict.options.strict = true;
    strict.answer_raw(line);
    CHECK(thrown<ProtocolError>([&] { return strict.client().tools().call("t"); }).to_json()["diagnostic"] ==
          to_json(kind));
  }
}

TEST_CASE("unusual but lawful replies are matched and read") {
  const std::string ok = text_reply("ok");
  for (const std::string& line :
       {R"({"jsonrpc":"2.0","id":"$ID","result":{"content":[{"type":"text","text":"ok"}]}})"s,
        R"([{"jsonrpc":"2.0","method":"notifications/other"},)" + ok + "]", "  " + ok + " ",
        reply_with(R"({"content":[{"type":"text","text":"ok","annotations":null}],"isError":null,
                                                 "structuredContent":null,"_meta":null},"error":null)")}) {
    INFO(line);
    Rig rig(Revision::v2025_03_26);
    rig.answer_raw(line);
    const ToolResult result = rig.client().tools().call("t");
    CHECK(result.text() == "ok");
    CHECK(!result.structured_content);
    CHECK(rig.diagnostics.empty());
  }
}

TEST_CASE("a reply that cannot be read fails its own call at once") {
  const std::string deep = std::string(600, '[') + std::string(600, ']');
  const std::string long_text = '"' + std::string(3000, 'x') + '"';
  const std::vector<std::pair<std::string, std::string>> cases{
      {reply_with("{oops}"), "invalid JSON"},
      {R"({"result":{"id":999,"a":oops},"jsonrpc":"2.0","id":$ID})", "invalid JSON"},
      {R"({"jsonrpc": "2.0", "id": $ID, "result": {"text": "cut sho)", "invalid JSON"},
      {reply_with("{\"a\":\"nul \0 byte\"}"s), "invalid JSON"},
      {reply_with(deep), "limits.depth"},
      {reply_with(long_text), "limits.message_bytes"},
      {R"({"jsonrpc":"2.0","id":$ID})", "neither"},
      {reply_with("[1]"), "must be an object"},
      {reply_with(R"({"resultType":"streaming"})"), "unknown resultType"}};
  for (const auto& [line, cause] : cases) {
    const std::string shown(line);
    INFO(shown);
    Rig rig;
    rig.options.limits.message_bytes = 2000;
    rig.answer_raw(line);
    rig.add_held_tool();
    auto bystander = rig.client().tools().call_async("held");
    CHECK_CONTAINS(thrown<ProtocolError>([&] { return rig.client().tools().call("t"); }).what(), cause);
    rig.held[0].reply_text("unharmed");
    CHECK(bystander.get().text() == "unharmed");
    CHECK(rig.loop.elapsed() == 0s);
  }
}

TEST_CASE("a broken reply whose id cannot be told leaves no call waiting") {
  Rig rig;
  rig.answer_raw(R"({"jsonrpc":"2.0","result":{"text":"cut sho)");
  CHECK_THROWS_AS(rig.client().tools().call("t"), ProtocolError);
  CHECK(rig.loop.elapsed() == 0s);
  rig.client().ping();
}

TEST_CASE("late replies, stale progress and unknown notifications are ignored") {
  IN_BOTH_ERAS(rig) {
    std::vector<std::string> others;
    rig.options.on_other_notification = [&](std::string_view method, const Json&) { others.emplace_back(method); };
    rig.add_held_tool();
    CHECK_THROWS_AS(rig.client().tools().call("held"), TimeoutError);
    rig.held[0].progress(1);
    rig.held[0].reply_text("late");
    rig.server.notify("notifications/novel");
    CHECK(rig.client().tools().call("t").text() == "done");
    CHECK(rig.diagnostics.empty());
    CHECK(others == std::vector<std::string>{"notifications/novel"});
  }
}

TEST_CASE("an error that answers a notification does not fail a call") {
  Rig rig(Revision::v2025_11_25);
  rig.server.tool({.name = "t"}, [](const FakeRequest& call) {
    call.send_raw(
        R"({"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"No notifications/initialized here"}})");
    call.reply_text("ok");
  });
  CHECK(rig.client().tools().call("t").text() == "ok");
  CHECK(rig.diagnosed(DiagnosticKind::malformed_message));
}

TEST_CASE("a server's request may reuse one of our ids") {
  Rig rig(Revision::v2025_11_25);
  rig.server.tool({.name = "t"}, [](const FakeRequest& call) {
    call.send_raw(R"({"jsonrpc":"2.0","method":"ping","id":)" + call.id().dump() + "}");
    call.reply_text("ok");
  });
  CHECK(rig.client().tools().call("t").text() == "ok");
  CHECK(rig.server.received("").at(0) ==
        Json{{"jsonrpc", "2.0"}, {"id", rig.server.received("tools/call")[0]["id"]}, {"result", {}}});
}

TEST_CASE("numbers cross the wire exactly, and what JSON cannot hold is never sent") {
  Rig rig;
  rig.server.tool({.name = "t"}, [](const FakeRequest& call) {
    call.reply({{"structuredContent", call.arguments()}});
  });
  const Json numbers = {{"big", 9007199254740993}, {"whole", 30}, {"real", 0.1 + 0.2}};
  CHECK(rig.client().tools().call("t", numbers).structured_content->dump() == numbers.dump());

  for (const Json& bad : {Json(std::nan("")), Json("\xFF")}) {
    const auto error = thrown<ValidationError>([&] {
      return rig.client().tools().call("t", {{"a", Json::array({0, bad})}});
    });
    CHECK(error.violations().at(0).pointer == "/arguments/a/1");
  }
  CHECK_THROWS_AS(rig.client().tools().call("t", Json::array()), ValidationError);
  CHECK_THROWS_AS(rig.client().prompts().get("p", {{"a", 1}}), ValidationError);
  CHECK(rig.count("tools/call") == 1);
}

TEST_CASE("the server's error code, message and data are passed on") {
  for (const std::int64_t code : {-32002, -32602, 0, -32603}) {
    Rig rig;
    rig.server.on("resources/read", [&](const FakeRequest& read) { read.fail(code, "Gone", {{"uri", "x"}}); });
    const auto error = thrown<RpcError>([&] { return rig.client().resources().read("x"); });
    CHECK(error.code() == code);
    CHECK(error.message() == "Gone");
    CHECK(error.data()["uri"] == "x");
  }
}

TEST_CASE("a caller's _meta is sent, but cannot change what the client says about itself") {
  IN_BOTH_ERAS(rig) {
    const Json meta = {{"traceparent", "00-a-b-01"}, {"io.modelcontextprotocol/clientCapabilities", {{"roots", {}}}}};
    rig.client().resources().list({.meta = meta});
    const Json sent = rig.last_params("resources/list")["_meta"];
    CHECK(sent["traceparent"] == "00-a-b-01");
    if (is_modern(revision)) CHECK(!sent["io.modelcontextprotocol/clientCapabilities"].contains("roots"));
    rig.client().request("tools/list", {{"_meta", {{"a", 1}}}}, {.call = {.meta = {{"b", 2}}}});
    CHECK(rig.last_params("tools/list")["_meta"]["a"] == 1);
    CHECK(rig.last_params("tools/list")["_meta"]["b"] == 2);
  }
}

TEST_CASE("the trace shows each message in order") {
  Rig rig;
  std::string directions;
  rig.options.on_trace = [&](Direction direction, std::string_view message) {
    directions += direction == Direction::sent ? '>' : '<';
    CHECK(Json::parse(message)["jsonrpc"] == "2.0");
  };
  rig.client().tools().call("t");
  CHECK(directions == "><><");
}

struct LineLog final : Receiver {
  std::vector<std::string> lines;
  void receive(std::string text) override { lines.push_back(std::move(text)); }
  void oversized(std::string head, std::string tail, Excess /*excess*/) override {
    lines.push_back(head.substr(0, 2) + ".." + tail.substr(tail.size() / 128 * 126));
  }
  void closed(ConnectionError /*why*/) override {}
};

TEST_CASE("lines are the same however the bytes are cut") {
  const std::string stream = "one\r\n\n" + std::string(200, 'x') + "\nab" + std::string(900, '-') + "yz\nlast";
  for (std::size_t piece = 1; piece <= stream.size(); piece += 7) {
    LineLog log;
    internal::LineFramer framer(log, 200);
    for (std::size_t at = 0; at < stream.size(); at += piece) framer.feed(std::string_view(stream).substr(at, piece));
    framer.finish();
    REQUIRE(log.lines == std::vector<std::string>{"one", "", std::string(200, 'x'), "ab..", "ab..yz", "last"});
  }
}

}  // namespace
}  // namespace parley::test
