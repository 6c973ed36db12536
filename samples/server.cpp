// A small MCP server on stdin and stdout, so that the other samples need nothing installed.
//
//   sample-server [REVISION]
#include <parley/testing/fake_server.hpp>

using parley::Json;
using parley::testing::FakeRequest;

int main(int argc, char** argv) {
  parley::testing::FakeServer server({
      .revision = parley::parse_revision(argc > 1 ? argv[1] : "").value_or(parley::latest_revision),
      .capabilities = {{"tools", {{"listChanged", true}}}, {"resources", {{"subscribe", true}}}},
      .info = {.name = "sample-server", .version = "1.0.0"},
  });

  const Json two_numbers = {{"type", "object"},
                            {"properties", {{"a", {{"type", "number"}}}, {"b", {{"type", "number"}}}}},
                            {"required", Json::array({"a", "b"})}};
  server.tool({.name = "add", .description = "Adds two numbers", .input_schema = two_numbers},
              [](const FakeRequest& call) {
                const Json sum = call.arguments()["a"].as_double() + call.arguments()["b"].as_double();
                call.reply_text(sum.fits_int() ? std::to_string(sum.as_int()) : sum.dump());
              });

  server.tool({.name = "greet", .description = "Asks for a name, and greets it"}, [](const FakeRequest& call) {
    const Json properties = {{"name", {{"type", "string"}}}, {"greeting", {{"type", "string"}, {"default", "Hello"}}}};
    call.ask("elicitation/create",
             {{"message", "Who are you?"}, {"requestedSchema", {{"type", "object"}, {"properties", properties}}}},
             [](const FakeRequest& resumed, const Json& answer) {
               const Json& form = answer["content"];
               resumed.reply_text(std::string(form["greeting"].string_or("Goodbye")) + ", " +
                                  std::string(form["name"].string_or("stranger")));
             });
  });

  const parley::Resource note{.uri = "note://today", .name = "today", .mime_type = "text/plain"};
  server.resource(note, "Nothing yet");
  server.tool({.name = "write-note",
               .description = "Replaces note://today",
               .input_schema = {{"type", "object"}, {"properties", {{"text", {{"type", "string"}}}}}}},
              [&](const FakeRequest& call) {
                server.resource(note, call.arguments()["text"].string_or(""));
                server.notify("notifications/resources/updated", {{"uri", note.uri}});
                call.reply_text("Written");
              });

  return server.serve_stdio();
}
