// Tool results for model APIs.
#include <algorithm>

#include "client/base/text.hpp"
#include "parley/model_apis.hpp"
#include "toolkit/model_apis/result_parts.hpp"

namespace parley {
namespace {

using namespace internal::model_apis;
using internal::concat;

std::string text_of_parts(const std::vector<ResultPart>& parts) {
  std::vector<std::string_view> lines;
  for (const ResultPart& part : parts)
    if (part.is_text()) lines.emplace_back(part.data);
  return internal::join(lines, "\n");
}

/// OpenAI's APIs have no flag for an error, so the text must say it.
std::string openai_text(const std::vector<ResultPart>& parts, bool is_error) {
  return concat(is_error && !parts.front().data.starts_with("Error") ? "Error: " : "", text_of_parts(parts));
}

Json responses_item(const ResultPart& part) {
  if (part.is_text()) return {{"type", "input_text"}, {"text", part.data}};
  const Json url = concat("data:", part.media_type, ";base64,", part.data);
  if (part.is_pdf()) return {{"type", "input_file"}, {"filename", "result.pdf"}, {"file_data", url}};
  return {{"type", "input_image"}, {"image_url", url}};
}

Json anthropic_block(const ResultPart& part) {
  if (part.is_text()) return {{"type", "text"}, {"text", part.data}};
  return {{"type", part.is_pdf() ? "document" : "image"},
          {"source", {{"type", "base64"}, {"media_type", part.media_type}, {"data", part.data}}}};
}

}  // namespace

ToolResult error_result(std::string message) {
  return {.content = {TextContent{.text = std::move(message)}}, .is_error = true};
}

Json openai::tool_result(std::string_view call_id, const ToolResult& result, const ModelResultOptions& options) {
  return {{"role", "tool"},
          {"tool_call_id", call_id},
          {"content", openai_text(result_parts(result, text_only, options), result.is_error)}};
}

Json openai_responses::tool_result(std::string_view call_id, const ToolResult& result,
                                   const ModelResultOptions& options) {
  const std::vector<ResultPart> parts = result_parts(result, openai_media, options);
  Json output = Json::array();
  if (std::ranges::all_of(parts, &ResultPart::is_text)) {
    output = openai_text(parts, result.is_error);
  } else {
    for (const ResultPart& part : parts) output.push_back(responses_item(part));
  }
  return {{"type", "function_call_output"}, {"call_id", call_id}, {"output", output}};
}

Json anthropic::tool_result(std::string_view call_id, const ToolResult& result, const ModelResultOptions& options) {
  Json content = Json::array();
  for (const ResultPart& part : result_parts(result, anthropic_media, options))
    content.push_back(anthropic_block(part));
  return {{"type", "tool_result"}, {"tool_use_id", call_id}, {"content", content}, {"is_error", result.is_error}};
}

Json gemini::tool_result(const Json& function_call, const ToolResult& result, const ModelResultOptions& options) {
  const Json& name = function_call.is_string() ? function_call : function_call["name"];
  if (!name.is_string()) throw UsageError("gemini::tool_result needs the model's functionCall object, or its name");
  const std::vector<ResultPart> parts = result_parts(result, gemini_media, options);
  Json response = {{"name", name}, {"response", {{result.is_error ? "error" : "output", text_of_parts(parts)}}}};
  if (function_call["id"].is_string()) response.set("id", function_call["id"]);
  Json files = Json::array();
  for (const ResultPart& part : parts)
    if (!part.is_text()) files.push_back({{"inlineData", {{"mimeType", part.media_type}, {"data", part.data}}}});
  if (!files.empty()) response.set("parts", files);
  return {{"functionResponse", response}};
}

}  // namespace parley
