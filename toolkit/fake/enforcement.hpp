#pragma once

#include <string_view>

#include "parley/error.hpp"

// How a fake server holds requests and results to its definitions. What breaks one throws the `RpcError` to answer
// with.
namespace parley::testing::detail {

void require_tool_arguments(const Json& tool, const Json& arguments);
void require_prompt_arguments(const Json& prompt, const Json& arguments);
/// Whether some values of a URI template's variables could give this URI.
bool fits_template(std::string_view uri_template, std::string_view uri);

/// A value for a tool's output schema that says what the text does, or else any that fits. Nothing if none is found.
std::optional<Json> structured_form_of(std::string_view text, const Json& output_schema);
/// `tool` is the definition of the tool that was called, or null.
void require_result(Revision revision, std::string_view method, const Json& tool, const Json& result);

}  // namespace parley::testing::detail
