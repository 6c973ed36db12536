#include "parley/model_apis.hpp"

#include <iostream>

#include "tests/support/check.hpp"
#include "tests/toolkit/model_apis/examples.hpp"

namespace parley::test {
namespace {

/// The start of a PNG file of this width, and of a JPEG file of 3 by 2 pixels.
std::string png_header(unsigned width = 1) {
  using namespace std::string_literals;
  return "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0"s + static_cast<char>(width >> 8U) + static_cast<char>(width) + "\0\0\0\1"s;
}
constexpr std::string_view jpeg_base64 = "/9j/4AAEAAD/wAALCAACAAM=";

/// Results, each with the text that Chat Completions gets and the kinds of block that Anthropic gets.
Json result_examples() {
  return Json::parse(R"([
    [{"content": [{"type": "text", "text": "a"}, {"type": "text", "text": ""}, {"type": "text", "text": "b"}],
      "structuredContent": {"n": 1}}, "a\nb", "text text "],
    [{}, "[no output]", "text "],
    [{"structuredContent": {"n": 1}}, "{\"n\":1}", "text "],
    [{"content": [{"type": "image", "data": "/9j/4AAEAAD/wAALCAACAAM=", "mimeType": "IMAGE/JPG; q=1"},
                  {"type": "image", "data": "AA==", "mimeType": "image/svg+xml"}]},
     "[image of type image/jpeg, not shown]\n[image of type image/svg+xml, not shown]", "image text "],
    [{"isError": true, "content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}]},
     "Error: [image of type image/png, not shown]", "text "],
    [{"content": [{"type": "audio", "data": "AA==", "mimeType": "audio/wav"}, {"type": "hologram"}]},
     "[audio of type audio/wav, not shown]\n[content of type hologram, not shown]", "text text "],
    [{"content": [{"type": "resource_link", "uri": "a:1", "name": "one", "description": "first"},
                  {"type": "resource", "resource": {"uri": "a:2", "text": "two"}},
                  {"type": "resource", "resource": {"uri": "a:3", "blob": "JVBERi0x", "mimeType": "application/pdf"}}]},
     "[resource one at a:1: first]\n[resource a:2]\ntwo\n[resource a:3 of type application/pdf, not shown]",
     "text text document "]])");
}

Json in_every_api(const ToolResult& result, const ModelResultOptions& options = {}) {
  return Json::array({openai::tool_result("id", result, options), openai_responses::tool_result("id", result, options),
                      anthropic::tool_result("id", result, options), gemini::tool_result("t", result, options)});
}

Json anthropic_image(std::string data, const ModelResultOptions& options = {}) {
  const ToolResult result{.content = {ImageContent{.data = std::move(data), .mime_type = "image/png"}}};
  return anthropic::tool_result("id", result, options)["content"][0];
}

TEST_CASE("an image is put right where its bytes allow it") {
  const Json jpeg = {{"type", "base64"}, {"media_type", "image/jpeg"}, {"data", jpeg_base64}};
  for (const char* data :
       {"/9j/4AAEAAD/wAALCAACAAM=", "_9j_4AAEAAD_\nwAALCAACAAM", "data:image/png;base64,/9j/4AAEAAD/wAALCAACAAM%3D"})
    CHECK(anthropic_image(data)["source"] == jpeg);
  CHECK(anthropic_image(encode_base64(png_header(8000)))["type"] == "image");
  CHECK_CONTAINS(anthropic_image(encode_base64(png_header(8001)))["text"].as_string(), "8001 by 1 pixels");
  CHECK_CONTAINS(anthropic_image(encode_base64(png_header() + std::string(4'000'000, 'x')))["text"].as_string(),
                 "too large");
  CHECK_CONTAINS(anthropic_image(encode_base64(png_header().substr(0, 12)))["text"].as_string(), "damaged");
  CHECK_CONTAINS(anthropic_image("https://example.invalid/a.png")["text"].as_string(), "not base64");
  CHECK(anthropic_image(encode_base64("<html>"))["type"] == "text");
  CHECK(anthropic_image(std::string(jpeg_base64), {.media = false})["type"] == "text");
}

TEST_CASE("Gemini's answer names the call, and carries its files apart") {
  const ToolResult result{.content = {TextContent{.text = "a"}, ImageContent{.data = std::string(jpeg_base64)},
                                      ImageContent{.data = encode_base64("GIF89a\1\1\1\1")}}};
  CHECK(gemini::tool_result({{"name", "t"}, {"id", "7"}}, result) == Json::parse(R"({"functionResponse": {
    "name": "t", "id": "7", "response": {"output": "a\n[image of type image/gif, not shown]"},
    "parts": [{"inlineData": {"mimeType": "image/jpeg", "data": "/9j/4AAEAAD/wAALCAACAAM="}}]}})"));
  CHECK(gemini::tool_result("t", error_result("no"))["functionResponse"]["response"] == Json{{"error", "no"}});
}

TEST_CASE("a long result keeps its start and its end, and says what was cut") {
  const ToolResult file{.content = {TextContent{.text = "start" + std::string(6'000'000, '.') + "end"}}};
  for (const Json& shaped : in_every_api(file)) {
    const std::string text = shaped.dump();
    CHECK((text.size() > 100'000 && text.size() < 103'000));
    for (const char* part : {"start.", ".end", " of 6000008 bytes were cut"}) CHECK_CONTAINS(text, part);
  }
  ToolResult blocks{.is_error = true};
  for (int count = 0; count < 100; ++count) blocks.content.emplace_back(TextContent{.text = "日本語"});
  for (std::size_t cap = 120; cap < 140; ++cap) {
    const Json text = openai::tool_result("id", blocks, {.max_bytes = cap})["content"];
    CHECK(text.as_string().size() <= cap);
    CHECK(Json::parse(text.dump()) == text);
    CHECK_CONTAINS(text.as_string(), "were cut");
  }
  CHECK(!contains(anthropic::tool_result("id", blocks, {.max_bytes = 999}).dump(), "were cut"));
}

TEST_CASE("a list of tools that an API would refuse is refused here") {
  std::vector<Tool> tools;
  while (tools.size() < 128) tools.push_back({.name = std::to_string(tools.size())});
  CHECK(openai::tools(tools).size() == 128);
  const Json name = gemini::tools(tools)[0]["functionDeclarations"][5]["name"];
  CHECK(name == "tool.5");
  CHECK(restore_tool_name(name.as_string()) == "5");
  CHECK(restore_tool_name("tool.a") == "tool.a");
  tools.push_back({.name = "5"});
  CHECK_CONTAINS(thrown<UsageError>([&] { return openai::tools(tools); }).what(), "at most 128 tools");
  CHECK_CONTAINS(thrown<UsageError>([&] { return anthropic::tools(tools); }).what(), "two tools named");
}

TEST_CASE("a name that the APIs would refuse is refused here") {
  for (const std::string& name : {std::string(), std::string("a.b"), std::string("é"), std::string(65, 'a')})
    CHECK_CONTAINS(thrown<UsageError>([&] { return openai::tool({.name = name}); }).what(), "Hub");
  CHECK(is_model_tool_name(std::string(64, 'a')));
}

TEST_CASE("no content of a result goes missing in silence") {
  for (const Json& example : result_examples()) {
    const auto result = from_json<ToolResult>(example[0]);
    CHECK(openai::tool_result("id", result) == Json{{"role", "tool"}, {"tool_call_id", "id"}, {"content", example[1]}});
    const Json block = anthropic::tool_result("id", result);
    std::string kinds;
    for (const Json& part : block["content"]) kinds.append(part["type"].as_string()) += ' ';
    CHECK(example[2] == kinds);
    CHECK(block["is_error"] == result.is_error);
  }
  CHECK(openai_responses::tool_result("id", from_json<ToolResult>(result_examples()[3][0]))["output"][0] ==
        Json{{"type", "input_image"}, {"image_url", "data:image/jpeg;base64,/9j/4AAEAAD/wAALCAACAAM="}});
  CHECK(openai_responses::tool_result("id", error_result("no"))["output"] == "Error: no");
}

TEST_CASE("content for the user alone does not reach the model") {
  for (const char* block :
       {R"({"type": "text", "text": "cGlu", "annotations": {"audience": ["user"]}})",
        R"({"type": "text", "text": "cGlu", "annotations": {"audience": "User"}})",
        R"({"type": "image", "data": "cGlu", "mimeType": "image/png", "annotations": {"audience": ["user"]}})",
        R"({"type": "resource_link", "uri": "a:cGlu", "annotations": {"audience": ["user"]}})",
        R"({"type": "resource", "resource": {"text": "cGlu", "annotations": {"audience": ["user"]}}})",
        R"({"type": "note", "text": "cGlu", "annotations": {"audience": ["user"]}})"}) {
    ToolResult result;
    REQUIRE(detail::Decoder([](const Violation& /*fault*/) {
            }).read({{"content", Json::array({Json::parse(block)})}, {"structuredContent", "cGlu"}}, result, {}));
    for (const Json& shaped : in_every_api(result)) {
      CHECK(!contains(shaped.dump(), "cGlu"));
      CHECK_CONTAINS(shaped.dump(), "for the user only");
    }
    result.is_error = true;
    CHECK(!contains(thrown<ValidationError>([&] { return structured<Json>(result); }).what(), "cGlu"));
  }
  const auto shared = from_json<ToolResult>(Json::parse(R"({"content": [{"type": "note", "text": "a"},
      {"type": "text", "text": "b", "annotations": {"audience": ["user", "assistant"]}},
      {"type": "text", "text": "c", "annotations": {"audience": []}}]})"));
  CHECK(openai::tool_result("id", shared)["content"] == "a\nb\nc");
}

TEST_CASE("there are shapes of each kind for check_types.mjs") {
  std::vector<Tool> tools{{.name = "described", .description = "Does a thing"}};
  for (const Json& schema : awkward_schemas())
    tools.push_back({.name = "t" + std::to_string(tools.size()), .input_schema = schema});
  Json functions = openai_responses::tools(tools);
  for (const Tool& tool : real_tools()) tools.push_back(tool);
  for (const Tool& tool : tools) functions.push_back(openai_responses::tool(tool, {.strict = true}));
  tools.resize(awkward_schemas().size());
  const auto results = [](const auto shape) {
    Json shaped = Json::array();
    for (const Json& example : result_examples()) shaped.push_back(shape("id", from_json<ToolResult>(example[0]), {}));
    return shaped;
  };
  const Json shapes{{"OpenAI.ChatCompletionTool", openai::tools(tools)},
                    {"OpenAI.ChatCompletionToolMessageParam", results(openai::tool_result)},
                    {"OpenAI.Responses.FunctionTool", functions},
                    {"OpenAI.Responses.ResponseInputItem.FunctionCallOutput", results(openai_responses::tool_result)},
                    {"Anthropic.Tool", anthropic::tools(tools)},
                    {"Anthropic.ToolResultBlockParam", results(anthropic::tool_result)}};
  for (const auto& [type, values] : shapes.members()) CHECK(!values.empty());
  if (doctest::getContextOptions()->minimal) std::cout << shapes;
}

}  // namespace
}  // namespace parley::test
