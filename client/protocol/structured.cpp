// Finds the value in a tool's result that a typed call asks for.
#include "parley/tools.hpp"

namespace parley::detail {
namespace {

std::optional<Json> json_in_text(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const ParseError&) {
    return std::nullopt;
  }
}

[[noreturn]] void throw_result_mismatch(const ToolResult& result, const Violation& violation) {
  throw ValidationError("the tool's result does not fit its C++ type", {violation}, to_json(result));
}

void read_text(const ToolResult& result, const ResultReader& reader) {
  const std::string text = result.text();
  const std::optional<Json> value = reader.wants_text ? Json(text) : json_in_text(text);
  if (!value)
    throw ValidationError("the tool returned no structured content, and its text is not JSON", {}, to_json(result));
  if (Decoder decoder; !reader.read(decoder, *value, {})) throw_result_mismatch(result, decoder.violation());
}

// Before 2026-07-28 structured content had to be an object, so Python's servers put any other value in one.
void read_wrapped(const ToolResult& result, const ResultReader& reader) {
  const Json& wrapper = *result.structured_content;
  const Json& content = wrapper["result"];
  const Place root;
  const Place inside{&root, "result"};
  Decoder decoder;
  if (reader.read(decoder, content, inside)) return;
  const std::optional<Json> parsed = content.is_string() ? json_in_text(content.as_string()) : std::nullopt;
  if (parsed && reader.read(decoder, *parsed, inside)) return;
  // It may be no wrapper after all. But a struct of optional members would take any, and hide the mismatch.
  if (Decoder whole; !parsed.value_or(content).is_object() && reader.read(whole, wrapper, root)) return;
  throw_result_mismatch(result, decoder.violation());
}

}  // namespace

void read_result(const ToolResult& result, const ResultReader& reader) {
  require_success(result);
  const std::optional<Json>& content = result.structured_content;
  if (!content) {
    read_text(result, reader);
  } else if (content->size() == 1 && content->contains("result") && !reader.takes_wrapper()) {
    read_wrapped(result, reader);
  } else if (Decoder decoder; !reader.read(decoder, *content, {})) {
    throw_result_mismatch(result, decoder.violation());
  }
}

}  // namespace parley::detail
