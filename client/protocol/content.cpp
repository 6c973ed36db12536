#include "parley/content.hpp"

#include <span>

#include "client/base/text.hpp"
#include "parley/resources.hpp"
#include "parley/tools.hpp"

namespace parley {

Bytes ResourceContents::bytes() const {
  if (blob) return decode_base64(*blob);
  const auto raw = std::as_bytes(std::span(text ? std::string_view(*text) : std::string_view()));
  return {raw.begin(), raw.end()};
}

std::string ToolResult::text() const {
  std::vector<std::string_view> parts;
  for (const Content& block : content)
    if (const auto* words = std::get_if<TextContent>(&block)) parts.emplace_back(words->text);
  return internal::join(parts, "\n");
}

std::string ReadResult::text() const {
  std::vector<std::string_view> parts;
  for (const ResourceContents& part : contents)
    if (part.text) parts.emplace_back(*part.text);
  return internal::join(parts, "\n");
}

const Json& detail::structured_content_of(const ToolResult& result) {
  if (result.is_error) throw ValidationError("the tool reported an error: " + result.text(), {}, to_json(result));
  if (!result.structured_content) throw ValidationError("the tool returned no structured content", {}, to_json(result));
  return *result.structured_content;
}

void detail::throw_result_mismatch(const ToolResult& result, const Violation& violation) {
  throw ValidationError("the tool's result does not fit its C++ type", {violation}, to_json(result));
}

}  // namespace parley
