#include "parley/content.hpp"

#include <algorithm>
#include <span>

#include "client/base/ascii.hpp"
#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "parley/resources.hpp"
#include "parley/tools.hpp"

namespace parley {
namespace {

/// It reads the JSON, because an audience of the wrong shape, such as a bare "user", still says what the server meant.
/// https://modelcontextprotocol.io/specification/2025-11-25/server/resources#annotations
bool is_only_for_user(const Json& annotations) {
  const Json& audience = annotations["audience"];
  const auto includes = [&](std::string_view role) {
    const auto is_role = [&](const Json& entry) { return internal::equal_ignoring_case(entry.string_or({}), role); };
    return is_role(audience) || std::ranges::any_of(audience, is_role);
  };
  return includes("user") && !includes("assistant");
}

Json annotations_of(const UnknownContent& block) { return block.extra["annotations"]; }
Json annotations_of(const auto& block) { return to_json(block.annotations); }

std::string joined_text(const std::vector<Content>& content, bool only_for_model) {
  std::vector<std::string_view> parts;
  for (const Content& block : content) {
    const auto* words = std::get_if<TextContent>(&block);
    if (words != nullptr && (!only_for_model || is_for_model(block))) parts.emplace_back(words->text);
  }
  return internal::join(parts, "\n");
}

}  // namespace

bool is_for_model(const Content& block) {
  // The specification's own example has the annotations inside the resource.
  const auto* embedded = std::get_if<EmbeddedResource>(&block);
  if (embedded != nullptr && is_only_for_user(embedded->resource.extra["annotations"])) return false;
  return !is_only_for_user(std::visit([](const auto& each) { return annotations_of(each); }, block));
}

// https://www.rfc-editor.org/rfc/rfc2397
Bytes decode_media(std::string_view data) {
  const std::string_view url = internal::trim_space(data);
  if (!internal::equal_ignoring_case(url.substr(0, 5), "data:") || url.find(',') == std::string_view::npos)
    return decode_base64(data);
  const std::string content = internal::percent_decoded(url.substr(url.find(',') + 1));
  if (internal::lower_case(url.substr(0, url.find(','))).ends_with(";base64")) return decode_base64(content);
  const auto bytes = std::as_bytes(std::span(content));
  return {bytes.begin(), bytes.end()};
}

Bytes ResourceContents::bytes() const {
  if (blob) return decode_media(*blob);
  const auto raw = std::as_bytes(std::span(text ? std::string_view(*text) : std::string_view()));
  return {raw.begin(), raw.end()};
}

std::string ToolResult::text() const { return joined_text(content, false); }

std::string ReadResult::text() const {
  std::vector<std::string_view> parts;
  for (const ResourceContents& part : contents)
    if (part.text) parts.emplace_back(*part.text);
  return internal::join(parts, "\n");
}

void detail::require_success(const ToolResult& result) {
  // Programs hand an error's message to their model.
  if (result.is_error)
    throw ValidationError("the tool reported an error: " + joined_text(result.content, true), {}, to_json(result));
}

}  // namespace parley
