#include "parley/model_apis.hpp"

#include <iostream>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

/// Pairs of a server's input schema and what the APIs get.
Json schema_examples() {
  return Json::parse(R"([
    [{}, {"type": "object", "properties": {}}],
    [{"type": "object", "properties": [], "required": null}, {"type": "object", "properties": {}}],
    [{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "additionalProperties": false,
      "properties": {"a": {"anyOf": [true]}}, "required": ["a"]},
     {"type": "object", "additionalProperties": false, "properties": {"a": {"anyOf": [true]}}, "required": ["a"]}],
    [{"$ref": "#/$defs/A", "$defs": {"A": {"$ref": "#/$defs/A", "properties": {"a": {}}, "required": ["a"]}}},
     {"type": "object", "properties": {"a": {}}, "required": ["a"],
      "$defs": {"A": {"$ref": "#/$defs/A", "properties": {"a": {}}, "required": ["a"]}}}],
    [{"allOf": [{"properties": {"id": {"type": "string"}}, "required": ["id"]}],
      "oneOf": [{"properties": {"id": {}, "kind": {"const": 1}, "x": {}}, "required": ["x"]},
                {"properties": {"kind": {"const": 2}, "x": {}}}]},
     {"type": "object", "required": ["id"],
      "properties": {"id": {"type": "string"}, "kind": {"anyOf": [{"const": 1}, {"const": 2}]}, "x": {}}}]])");
}

/// Results, each with the text that Chat Completions gets and the kinds of block that Anthropic gets.
Json result_examples() {
  return Json::parse(R"([
    [{"content": [{"type": "text", "text": "a"}, {"type": "text", "text": ""}, {"type": "text", "text": "b"}],
      "structuredContent": {"n": 1}}, "a\nb", "text text "],
    [{}, "[no output]", "text "],
    [{"structuredContent": {"n": 1}}, "{\"n\":1}", "text "],
    [{"content": [{"type": "image", "data": "AA==", "mimeType": "IMAGE/JPG; q=1"},
                  {"type": "image", "data": "AA==", "mimeType": "image/svg+xml"}]},
     "[image of type image/jpeg, not shown]\n[image of type image/svg+xml, not shown]", "image text "],
    [{"isError": true, "content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}]},
     "Error: [image of type image/png, not shown]", "text "],
    [{"content": [{"type": "audio", "data": "AA==", "mimeType": "audio/wav"}, {"type": "hologram"}]},
     "[audio of type audio/wav, not shown]\n[content of type hologram, not shown]", "text text "],
    [{"content": [{"type": "resource_link", "uri": "a:1", "name": "one", "description": "first"},
                  {"type": "resource", "resource": {"uri": "a:2", "text": "two"}},
                  {"type": "resource", "resource": {"uri": "a:3", "blob": "AA==", "mimeType": "application/pdf"}}]},
     "[resource one at a:1: first]\n[resource a:2]\ntwo\n[resource a:3 of type application/pdf, not shown]",
     "text text document "]])");
}

TEST_CASE("a definition's root is one that the APIs accept") {
  for (const Json& example : schema_examples()) {
    const Tool tool{.name = "t", .title = "Title", .input_schema = example[0]};
    CHECK(anthropic::tool(tool) == Json{{"name", "t"}, {"description", "Title"}, {"input_schema", example[1]}});
    CHECK(openai::tool(tool)["function"]["parameters"] == example[1]);
    CHECK(openai_responses::tool(tool)["parameters"] == example[1]);
  }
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
        Json{{"type", "input_image"}, {"image_url", "data:image/jpeg;base64,AA=="}});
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
    for (const auto shape : {openai::tool_result, openai_responses::tool_result, anthropic::tool_result}) {
      CHECK(!contains(shape("id", result).dump(), "cGlu"));
      CHECK_CONTAINS(shape("id", result).dump(), "for the user only");
    }
    result.is_error = true;
    CHECK(!contains(thrown<ValidationError>([&] { return structured<Json>(result); }).what(), "cGlu"));
  }
  const auto shared = from_json<ToolResult>(Json::parse(R"({"content": [{"type": "note", "text": "a"},
      {"type": "text", "text": "b", "annotations": {"audience": ["user", "assistant"]}},
      {"type": "text", "text": "c", "annotations": {"audience": []}}]})"));
  CHECK(openai::tool_result("id", shared)["content"] == "a\nb\nc");
}

TEST_CASE("print the shapes for check_types.mjs" * doctest::skip()) {
  std::vector<Tool> tools{{.name = "described", .description = "Does a thing"}};
  for (const Json& example : schema_examples()) tools.push_back({.name = "t", .input_schema = example[0]});
  const auto results = [](Json (*shape)(std::string_view, const ToolResult&)) {
    Json shaped = Json::array();
    for (const Json& example : result_examples()) shaped.push_back(shape("id", from_json<ToolResult>(example[0])));
    return shaped;
  };
  std::cout << Json{{"OpenAI.ChatCompletionTool", openai::tools(tools)},
                    {"OpenAI.ChatCompletionToolMessageParam", results(openai::tool_result)},
                    {"OpenAI.Responses.FunctionTool", openai_responses::tools(tools)},
                    {"OpenAI.Responses.ResponseInputItem.FunctionCallOutput", results(openai_responses::tool_result)},
                    {"Anthropic.Tool", anthropic::tools(tools)},
                    {"Anthropic.ToolResultBlockParam", results(anthropic::tool_result)}};
}

}  // namespace
}  // namespace parley::test
