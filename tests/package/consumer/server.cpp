#include <parley/testing/fake_server.hpp>

int main() {
  parley::testing::FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "echo", .input_schema = {{"properties", {{"text", {{"type", "string"}}}}}}},
              [](const parley::testing::FakeRequest& call) { call.reply_text(call.arguments()["text"].as_string()); });
  return server.serve_stdio();
}
