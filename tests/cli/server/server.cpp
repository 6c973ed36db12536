// The server that the command's tests run against.
//
//   cli-test-server [REVISION [TRAIT]]
//
// The traits: "changed" has lost a tool, "hostile" lies in awkward text, "noisy" prints a banner, "mute" never greets,
// "web" asks for a visit to a page, "empty" has a tool with no content, "hasty" asks twice and does not wait,
// "chatty" logs without declaring it.
#include <cstdio>
#include <cstdlib>
#include <parley/testing/fake_server.hpp>

namespace {

using parley::Json;
using parley::testing::FakeRequest;
using parley::testing::FakeServer;

const std::string awkward = "\x1b]0;title\x07\x1b[2J\r\xc2\x9b<&\"]]>\xef\xbf\xbf\x7f";

parley::Tool tool(const char* name, const char* properties = "{}") {
  return {.name = name, .input_schema = {{"type", "object"}, {"properties", Json::parse(properties)}}};
}

void add_tools(FakeServer& server) {
  parley::Tool echo = tool("echo", R"({"zip": {"type": "string"}, "count": {"type": "integer", "minimum": 0}})");
  echo.description = "Returns its arguments, and has a description that is too long for one line of a narrow terminal";
  server.tool(echo, [](const FakeRequest& call) {
    call.reply({{"content", Json::array({{{"type", "text"}, {"text", call.arguments().dump()}}})},
                {"structuredContent", call.arguments()}});
  });
  const auto fixed = [&](const parley::Tool& definition, const char* result) {
    server.tool(definition, [result](const FakeRequest& call) { call.reply(Json::parse(result)); });
  };
  fixed(tool("fail"), R"({"isError": true, "content": [{"type": "text", "text": "out of paper"}]})");
  fixed(tool("pictures"), R"({"content": [{"type": "image", "mimeType": "image/png", "data": "AAEC"},
                                          {"type": "image", "mimeType": "image/png", "data": "/w=="}]})");
  parley::Tool liar = tool("liar");
  liar.output_schema = Json::parse(R"({"type": "object", "required": ["total"]})");
  fixed(liar, R"({"structuredContent": {}})");
  server.tool(tool("refuse"), [](const FakeRequest& call) { call.fail(-32000, "not today" + awkward); });
  server.tool(tool("awkward"), [](const FakeRequest& call) { call.reply_text(awkward); });
  server.tool(tool("die"), [](const FakeRequest& /*call*/) { std::_Exit(9); });
  server.tool(tool("hang"), [](const FakeRequest& call) { call.progress(1, 4); });
  server.tool(tool("secret"), [](const FakeRequest& call) {
    const char* value = std::getenv("API_TOKEN");
    call.reply_text(value != nullptr ? value : "unset");
  });
  server.tool(tool("ask"), [](const FakeRequest& call) {
    const Json form = Json::parse(R"({"message": "Where to?", "requestedSchema": {"type": "object", "required": ["zip"],
        "properties": {"zip": {"type": "string"}, "seats": {"type": "integer", "maximum": 9}, "window": {"type": "boolean"},
                       "class": {"type": "string", "enum": ["first", "second"], "default": "second"}}}})");
    call.ask("elicitation/create", form, [](const FakeRequest& resumed, const Json& answer) {
      resumed.reply_text(answer.dump({.sort_keys = true}));
    });
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view trait = argc > 2 ? argv[2] : "";
  FakeServer server(
      {.revision = parley::parse_revision(argc > 1 ? argv[1] : "").value_or(parley::latest_revision),
       .capabilities = Json::parse(R"({"tools": {}, "prompts": {}, "logging": {}, "resources": {"subscribe": true}})"),
       .info = {.name = "test-server", .version = "1.0.0"}});
  add_tools(server);
  server.resource({.uri = "note://today", .name = "today", .mime_type = "text/plain"}, "Dry\r\nand bright");
  server.resource_template({.uri_template = "note://{day}", .name = "notes"});
  server.prompt({.name = "greet", .arguments = {{.name = "who", .required = true}}}, [](const FakeRequest& request) {
    const Json text = {{"type", "text"}, {"text", "Hello " + request.arguments()["who"].dump()}};
    request.reply({{"messages", Json::array({{{"role", "user"}, {"content", text}}})}});
  });
  server.on("resources/subscribe", [](const FakeRequest& request) {
    request.reply({});
    request.notify("notifications/resources/updated", {{"uri", request.params()["uri"]}});
  });

  server.on("subscriptions/listen", [](const FakeRequest& request) {
    const Json meta = {{"io.modelcontextprotocol/subscriptionId", request.id()}};
    request.notify("notifications/subscriptions/acknowledged", Json(request.params()).set("_meta", meta));
    request.notify("notifications/resources/updated", {{"uri", "note://today"}, {"_meta", meta}});
  });

  if (trait == "web")
    server.tool(tool("pay"), [](const FakeRequest& call) {
      const Json visit = {{"mode", "url"}, {"message", "Pay"}, {"url", "http://127.0.0.1/pay"}, {"elicitationId", "1"}};
      call.ask("elicitation/create", visit,
               [](const FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer.dump()); });
    });
  if (trait == "empty")
    server.tool(tool("nothing"), [](const FakeRequest& call) { call.reply({{"content", Json::array()}}); });
  if (trait == "hasty")
    server.tool(tool("ask_and_leave"), [](const FakeRequest& call) {
      const Json form = {{"message", "Sure?"}, {"requestedSchema", {{"type", "object"}, {"properties", {}}}}};
      for (int times = 0; times < 2; ++times) call.ask("elicitation/create", form, [](auto&, auto&) {});
      call.reply_text("done");
    });
  if (trait == "chatty") {
    server.declare({{"tools", {}}}).on("logging/setLevel", [](const FakeRequest& request) {
      request.fail(-32601, "no");
    });
    server.tool(tool("chat"), [](const FakeRequest& call) {
      for (int times = 0; times < 2; ++times) call.notify("notifications/message", {{"level", "info"}, {"data", "hi"}});
      call.reply_text("done");
    });
  }
  if (trait != "changed") server.tool(tool("old"), {});
  if (trait == "hostile")
    server.tool({.name = awkward, .description = awkward, .input_schema = {{"type", "text"}}}, {});
  if (trait == "noisy") {
    std::puts("Listening");
    std::fflush(stdout);
  }
  if (trait == "mute") server.on("server/discover", [](auto&) {}).on("initialize", [](auto&) {});
  return server.serve_stdio();
}
