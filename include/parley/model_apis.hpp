#pragma once

#include <string>
#include <string_view>

#include "parley/json.hpp"
#include "parley/tools.hpp"

// Tools and their results in the shapes that model APIs take. These are pure functions, safe from any thread.
//
// A definition's schema is made acceptable at its root: it becomes an object with `properties`, into which `$ref`,
// `allOf`, `anyOf` and `oneOf` are folded. A name that the APIs would refuse throws `UsageError`; a `Hub` gives none.
// In a result, content that an API cannot carry becomes a line that says what was left out, and structured content is
// given as text when there is no other. Content whose audience is only the user is left out: see `is_for_model`.
namespace parley {

/// Whether the name is 1 to 64 characters of `A-Za-z0-9_-`.
bool is_model_tool_name(std::string_view name) noexcept;

/// A result that tells the model why its call did not happen or did not work.
ToolResult error_result(std::string message);

/// Turns what a model sent into what the tool takes. It reads JSON text, which is how OpenAI sends arguments, and takes
/// empty text or null for none. It undoes the aliases of property keys, and leaves out a null that the schema does not
/// allow. Arguments that fit already come back the same. Throws `ValidationError` unless they are a JSON object.
Json restore_arguments(const Tool& definition, const Json& arguments);

namespace detail {
template <class Range>
Json shape_each(const Range& tools, Json (*shape)(const Tool&)) {
  Json shaped = Json::array();
  for (const Tool& tool : tools) shaped.push_back(shape(tool));
  return shaped;
}
}  // namespace detail

/// OpenAI's Chat Completions API, and the servers that imitate it.
namespace openai {
/// One entry of a request's `tools`, and all of them.
Json tool(const Tool& definition);
Json tools(const auto& definitions) { return detail::shape_each(definitions, tool); }
/// The message that answers a tool call. It holds only text.
Json tool_result(std::string_view call_id, const ToolResult& result);
}  // namespace openai

/// OpenAI's Responses API.
namespace openai_responses {
/// One entry of a request's `tools`, and all of them.
Json tool(const Tool& definition);
Json tools(const auto& definitions) { return detail::shape_each(definitions, tool); }
/// The `function_call_output` item that answers a call. It holds text, images and PDF files.
Json tool_result(std::string_view call_id, const ToolResult& result);
}  // namespace openai_responses

/// Anthropic's Messages API.
namespace anthropic {
/// One entry of a request's `tools`, and all of them.
Json tool(const Tool& definition);
Json tools(const auto& definitions) { return detail::shape_each(definitions, tool); }
/// The `tool_result` block that answers a `tool_use`. It holds text, images and PDF files.
Json tool_result(std::string_view call_id, const ToolResult& result);
}  // namespace anthropic

}  // namespace parley
