#include "client/protocol/mirrored_headers.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

Json schema_of_n(std::string_view type) {
  return {{"type", "object"}, {"properties", {{"n", {{"type", type}}}}}, {"required", Json::array({"n"})}};
}

/// Tool "typed" returns its `result` argument.
void serve_typed(Rig& rig, const Json& output_schema) {
  rig.server.tool({.name = "typed", .output_schema = output_schema},
                  [](const FakeRequest& call) { call.reply(call.arguments()["result"]); });
}

ToolResult call_typed(Rig& rig, const Json& result, CallOptions options = {}) {
  return rig.client().tools().call("typed", {{"result", result}}, std::move(options));
}

TEST_CASE("a structured result is checked once its definition is known") {
  for (const Revision revision : both_eras) {
    Rig rig(revision, {{"tools", {}}});
    serve_typed(rig, schema_of_n("integer"));
    const Json wrong = {{"structuredContent", {{"n", "five"}}}};
    CHECK(call_typed(rig, wrong).structured_content);
    rig.client().tools().list();

    const auto error = thrown<ValidationError>([&] { return call_typed(rig, wrong); });
    CHECK(error.violations().at(0).pointer == "/n");
    CHECK(from_json<ToolResult>(*error.result()).structured_content == wrong["structuredContent"]);
    CHECK(rig.count("tools/list") == 2);
    CHECK(rig.count("tools/call") == 2);

    CHECK_THROWS_AS(call_typed(rig, {}), ValidationError);
    CHECK(call_typed(rig, Json(wrong).set("isError", true)).is_error);
    CHECK(call_typed(rig, wrong, {.check_result = false}).structured_content);
    serve_typed(rig, schema_of_n("string"));
    CHECK(call_typed(rig, wrong).structured_content);
  }
}

TEST_CASE("a call that asks for its result to be checked looks the definition up") {
  Rig rig;
  serve_typed(rig, schema_of_n("integer"));
  CHECK_THROWS_AS(call_typed(rig, {{"structuredContent", {{"n", "five"}}}}, {.check_result = true}), ValidationError);
}

TEST_CASE("a schema that cannot be checked is a diagnostic, not a failure") {
  Rig rig;
  serve_typed(rig, {{"$ref", "https://example.com/elsewhere.json"}});
  rig.client().tools().list();
  CHECK(call_typed(rig, {{"structuredContent", 1}}).structured_content == 1);
  CHECK(rig.diagnosed(DiagnosticKind::unchecked_schema));
}

TEST_CASE("arguments are checked on request, and calls share the one listing that this takes") {
  IN_BOTH_ERAS(rig) {
    rig.options.check_arguments = true;
    rig.server.tool({.name = "t", .input_schema = schema_of_n("integer")},
                    [](const FakeRequest& call) { call.reply({}); });
    auto first = rig.client().tools().call_async("t", {{"n", 1}});
    rig.client().tools().call("t", {{"n", 2}});
    first.get();
    CHECK(rig.count("tools/list") == 1);
    const auto error = thrown<ValidationError>([&] { return rig.client().tools().call("t", {{"n", "x"}}); });
    CHECK(!error.result());
    CHECK(rig.count("tools/call") == 2);
  }
}

TEST_CASE("a list that fails once is asked for again by the next call") {
  Rig rig;
  rig.options.check_arguments = true;
  rig.server.on("tools/list", [&](const FakeRequest& list) {
    if (rig.count("tools/list") == 1) return list.fail(-32603, "Busy");
    list.reply({{"tools", Json::array({{{"name", "t"}, {"inputSchema", schema_of_n("integer")}}})}});
  });
  CHECK(rig.client().tools().call("t").text() == "done");
  CHECK_THROWS_AS(rig.client().tools().call("t"), ValidationError);
}

TEST_CASE("list_changed makes definitions unknown again") {
  Rig rig(Revision::v2025_11_25, {{"tools", {{"listChanged", true}}}});
  serve_typed(rig, schema_of_n("integer"));
  rig.client().tools().list();
  rig.server.notify("notifications/tools/list_changed");
  CHECK(!call_typed(rig, {}).is_error);
}

/// Makes the rig's endpoint count as HTTP, and keeps the headers of the last tool call.
void spy_on_headers(Rig& rig, Headers& headers) {
  rig.endpoint.http = true;
  rig.intercept([&headers](const Outgoing& message, Receiver&) {
    if (message.method == "tools/call") headers.assign(message.headers.begin(), message.headers.end());
    return false;
  });
}

Json mirroring(std::string_view properties) { return {{"type", "object"}, {"properties", Json::parse(properties)}}; }

TEST_CASE("marked arguments are mirrored into headers, after listing if need be") {
  Rig rig;
  Headers headers;
  spy_on_headers(rig, headers);
  const Json schema = mirroring(R"({"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"boolean","x-mcp-header":"B"},
      "c":{"properties":{"d":{"type":"integer","x-mcp-header":"D"}}},"e":{"type":["string","null"],"x-mcp-header":"E"}})");
  rig.server.tool({.name = "né", .input_schema = schema}, [](const FakeRequest& call) { call.reply({}); });
  rig.client().tools().call("né", {{"a", "x\r\ny"}, {"b", false}, {"c", {{"d", 42.0}}}, {"e", nullptr}},
                            {.headers = {{"X-Own", "1"}}});
  CHECK(headers == Headers{{"Mcp-Method", "tools/call"},
                           {"Mcp-Name", "=?base64?bsOp?="},
                           {"Mcp-Param-A", "=?base64?eA0KeQ==?="},
                           {"Mcp-Param-B", "false"},
                           {"Mcp-Param-D", "42"},
                           {"X-Own", "1"}});
  CHECK_THROWS_AS(rig.client().tools().call("né", {{"c", {{"d", std::int64_t{1} << 53}}}}), ValidationError);

  CHECK(internal::header_value("us west-1") == "us west-1");
  CHECK(internal::header_value(" padded ") == "=?base64?IHBhZGRlZCA=?=");
  CHECK(internal::header_value("=?base64?literal?=") == "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=");
}

TEST_CASE("over HTTP a tool with an invalid annotation is left out") {
  for (const char* properties :
       {R"({"a":{"type":"string","x-mcp-header":""}})", R"({"a":{"type":"string","x-mcp-header":"A\nB"}})",
        R"({"a":{"type":"number","x-mcp-header":"A"}})", R"({"a":{"items":{"type":"string","x-mcp-header":"A"}}})",
        R"({"a":{"anyOf":[{"properties":{"b":{"type":"string","x-mcp-header":"A"}}}]}})",
        R"({"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}})"}) {
    for (const bool http : {true, false}) {
      Rig rig;
      rig.endpoint.http = http;
      rig.server.tool({.name = "bad", .input_schema = mirroring(properties)}, nullptr);
      rig.server.tool({.name = "fine", .input_schema = mirroring(R"({"x-mcp-header":{"default":{"x-mcp-header":1}}})")},
                      nullptr);
      CHECK(rig.client().tools().list().size() == (http ? 2 : 3));
      CHECK(rig.diagnosed(DiagnosticKind::invalid_tool) == http);
    }
  }
}

TEST_CASE("-32020 leads to a new listing and one more try") {
  Rig rig;
  Headers headers;
  spy_on_headers(rig, headers);
  rig.client().tools().list();
  rig.server.tool(
      {.name = "t", .input_schema = mirroring(R"({"a":{"type":"string","x-mcp-header":"A"}})")},
      [&](const FakeRequest& call) { headers.size() == 3 ? call.reply_text("ok") : call.fail(-32020, "Missing"); });
  CHECK(rig.client().tools().call("t", {{"a", "1"}}).text() == "ok");
  CHECK(thrown<RpcError>([&] { return rig.client().tools().call("t"); }).code() == -32020);
  CHECK(rig.count("tools/call") == 4);
}

}  // namespace
}  // namespace parley::test
