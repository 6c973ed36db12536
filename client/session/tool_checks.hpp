// What stands between a tool call and the wire: its schemas, and the application's approval.
#pragma once

#include "client/session/tool_listing.hpp"

namespace parley::internal {

/// Throws `ValidationError` unless the arguments fit. A mismatch may first replace `tool` with a newer definition.
Async<> check_arguments(Operation& operation, const ToolCall& call, SharedDefinition& tool);

/// Throws `ValidationError`, which holds `json`, unless the result fits the tool's output schema.
Async<> check_result(Operation& operation, SharedDefinition tool, const ToolResult& result, const Json& json);

/// Asks `CallOptions::approve`, and throws unless it says yes to the tool as it still is.
Async<> await_approval(Operation& operation, const ToolCall& call, SharedDefinition tool);

/// Throws `CancelledError` unless a tool is still the one that was approved.
Async<> require_unchanged(Operation& operation, std::string_view name, SharedDefinition approved);

}  // namespace parley::internal
