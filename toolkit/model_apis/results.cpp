// Tool results for model APIs.
#include <algorithm>
#include <array>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/model_apis.hpp"

namespace parley {
namespace {

using internal::concat;

/// Text, or else the base64 of an image or a PDF file.
struct ResultPart {
  std::string data;
  std::string media_type{};

  [[nodiscard]] bool is_text() const noexcept { return media_type.empty(); }
  [[nodiscard]] bool is_pdf() const noexcept { return media_type == "application/pdf"; }
};

/// Reads each kind of content as a part.
struct PartReader {
  bool with_media;

  [[nodiscard]] ResultPart binary(std::string_view what, const std::string& data, std::string type) const {
    constexpr std::array<std::string_view, 5> carried{"image/png", "image/jpeg", "image/gif", "image/webp",
                                                      "application/pdf"};
    type.resize(std::min(type.size(), type.find_first_of("; ")));
    type = internal::lower_case(type);
    if (type == "image/jpg") type = "image/jpeg";
    if (with_media && !data.empty() && std::ranges::count(carried, type) != 0) return {data, type};
    return {concat("[", what, type.empty() ? "" : " of type ", type, ", not shown]")};
  }

  ResultPart operator()(const TextContent& text) const { return {text.text}; }
  ResultPart operator()(const ImageContent& image) const { return binary("image", image.data, image.mime_type); }
  ResultPart operator()(const AudioContent& audio) const { return binary("audio", audio.data, audio.mime_type); }
  ResultPart operator()(const ResourceLink& link) const {
    return {concat("[resource ", link.name, " at ", link.uri, link.description ? ": " : "",
                   link.description.value_or(""), "]")};
  }
  ResultPart operator()(const EmbeddedResource& embedded) const {
    const ResourceContents& resource = embedded.resource;
    if (resource.text) return {concat("[resource ", resource.uri, "]\n", *resource.text)};
    return binary("resource " + resource.uri, resource.blob.value_or(""), resource.mime_type.value_or(""));
  }
  ResultPart operator()(const UnknownContent& unknown) const {
    if (unknown.extra["text"].is_string()) return {std::string(unknown.extra["text"].as_string())};
    return binary("content", "", unknown.type);
  }
};

/// Never empty, and with no blank text: the APIs refuse both.
std::vector<ResultPart> result_parts(const ToolResult& result, bool with_media) {
  std::vector<ResultPart> parts;
  bool has_text = false;
  bool withheld = false;
  for (const Content& content : result.content) {
    if (!is_for_model(content)) {
      withheld = true;
      continue;
    }
    ResultPart part = std::visit(PartReader{with_media}, content);
    if (internal::trim_space(part.data).empty()) continue;
    has_text = has_text || std::holds_alternative<TextContent>(content);
    parts.push_back(std::move(part));
  }
  // Structured content usually repeats the blocks, so it would give away one that was withheld.
  if (!has_text && !withheld && result.structured_content) parts.push_back({result.structured_content->dump()});
  if (parts.empty()) parts.push_back({withheld ? "[output for the user only, not shown]" : "[no output]"});
  return parts;
}

/// OpenAI's APIs have no flag for an error, so the text must say it.
std::string parts_as_text(const std::vector<ResultPart>& parts, bool is_error) {
  std::vector<std::string_view> lines;
  lines.reserve(parts.size());
  for (const ResultPart& part : parts) lines.emplace_back(part.data);
  return concat(is_error && !lines.front().starts_with("Error") ? "Error: " : "", internal::join(lines, "\n"));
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

Json openai::tool_result(std::string_view call_id, const ToolResult& result) {
  return {{"role", "tool"},
          {"tool_call_id", call_id},
          {"content", parts_as_text(result_parts(result, false), result.is_error)}};
}

Json openai_responses::tool_result(std::string_view call_id, const ToolResult& result) {
  const std::vector<ResultPart> parts = result_parts(result, !result.is_error);
  Json output = Json::array();
  if (std::ranges::all_of(parts, &ResultPart::is_text)) {
    output = parts_as_text(parts, result.is_error);
  } else {
    for (const ResultPart& part : parts) output.push_back(responses_item(part));
  }
  return {{"type", "function_call_output"}, {"call_id", call_id}, {"output", output}};
}

Json anthropic::tool_result(std::string_view call_id, const ToolResult& result) {
  Json content = Json::array();
  // An error may hold only text.
  for (const ResultPart& part : result_parts(result, !result.is_error)) content.push_back(anthropic_block(part));
  return {{"type", "tool_result"}, {"tool_use_id", call_id}, {"content", content}, {"is_error", result.is_error}};
}

}  // namespace parley
