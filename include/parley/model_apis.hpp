#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parley/error.hpp"
#include "parley/json.hpp"
#include "parley/tools.hpp"

// Tools and their results in the shapes that model APIs take. These are pure functions, safe from any thread.
//
// A definition's schema is rewritten, at every depth, into what that API accepts. `tool` and `tools` throw `UsageError`
// for a name that the APIs would refuse, which a `Hub` never gives, and `tools` for a repeated name or too many tools.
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
/// The tool that a model named, without the `tool.` that Gemini needs before a digit or a dash. It is part of `name`.
std::string_view restore_tool_name(std::string_view name) noexcept;

/// The vendors whose rules Parley knows.
enum class ModelApi : std::uint8_t { openai, anthropic, gemini };
/// "OpenAI", "Anthropic" or "Gemini".
std::string_view describe(ModelApi api) noexcept;

/// Why the API would refuse this input schema if it were sent as it stands, with pointers into it. The first 50.
std::vector<Violation> schema_refusals(ModelApi api, const Json& input_schema);

/// How tools are offered to OpenAI.
struct OpenAiToolOptions {
  /// Has the API hold the model to the schema. A tool whose schema cannot be made strict is sent as not strict.
  bool strict = false;
};

/// How a result is handed to a model.
struct ModelResultOptions {
  /// The most text to send. Of more, the start and the end are kept, and a line between them says how much was cut.
  std::size_t max_bytes = std::size_t{100} << 10U;
  /// False for a model that takes no images or files in a result. Each is then a line of text.
  bool media = true;
};

namespace detail {
enum class ToolShape : std::uint8_t { openai, openai_responses, anthropic, gemini };
Json shape_tools(std::span<const Tool> tools, ToolShape shape, bool strict);

Json shape_each(const auto& definitions, ToolShape shape, bool strict = false) {
  std::vector<Tool> tools;
  // Any range will do, so its size may be unknown.
  for (const Tool& tool : definitions) tools.push_back(tool);  // NOLINT(performance-inefficient-vector-operation)
  return shape_tools(tools, shape, strict);
}
}  // namespace detail

/// OpenAI's Chat Completions API, and the servers that imitate it.
namespace openai {
/// One entry of a request's `tools`, and all of them, of which there may be 128.
Json tool(const Tool& definition, const OpenAiToolOptions& options = {});
Json tools(const auto& definitions, const OpenAiToolOptions& options = {}) {
  return detail::shape_each(definitions, detail::ToolShape::openai, options.strict);
}
/// The message that answers a tool call. It holds only text.
Json tool_result(std::string_view call_id, const ToolResult& result, const ModelResultOptions& options = {});
}  // namespace openai

/// OpenAI's Responses API.
namespace openai_responses {
/// One entry of a request's `tools`, and all of them.
Json tool(const Tool& definition, const OpenAiToolOptions& options = {});
Json tools(const auto& definitions, const OpenAiToolOptions& options = {}) {
  return detail::shape_each(definitions, detail::ToolShape::openai_responses, options.strict);
}
/// The `function_call_output` item that answers a call. It holds text, images and PDF files.
Json tool_result(std::string_view call_id, const ToolResult& result, const ModelResultOptions& options = {});
}  // namespace openai_responses

/// Anthropic's Messages API.
namespace anthropic {
/// One entry of a request's `tools`, and all of them.
Json tool(const Tool& definition);
Json tools(const auto& definitions) { return detail::shape_each(definitions, detail::ToolShape::anthropic); }
/// The `tool_result` block that answers a `tool_use`. It holds text, images and PDF files.
Json tool_result(std::string_view call_id, const ToolResult& result, const ModelResultOptions& options = {});
}  // namespace anthropic

/// Google's `generateContent` API.
namespace gemini {
/// One function declaration.
Json tool(const Tool& definition);
/// A request's `tools`: one entry with all the declarations, of which there may be 512.
Json tools(const auto& definitions) { return detail::shape_each(definitions, detail::ToolShape::gemini); }
/// The part that answers a `functionCall`, given as that object or as its name. It holds text, images and PDF files.
Json tool_result(const Json& function_call, const ToolResult& result, const ModelResultOptions& options = {});
}  // namespace gemini

}  // namespace parley
