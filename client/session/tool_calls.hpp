#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "client/session/pipeline.hpp"

// What the Tools and Tasks facades share.
namespace parley::internal {

/// Throws `ValidationError` unless the arguments are an object.
ToolCall make_tool_call(std::string_view name, Json arguments);

/// A tool's own failure is a report like any other, so it loses the endpoint's secrets. A success stays exact.
ToolResult read_tool_result(const Operation& operation, const Json& json);

/// Calls a tool and follows its task, if it starts one.
Async<ToolResult> call_tool(Operation& operation, ToolCall call);
/// Calls a tool and returns its task.
Async<Task> start_tool_task(Operation& operation, ToolCall call);

}  // namespace parley::internal
