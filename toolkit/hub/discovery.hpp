// The pair of tools with which a model finds a tool, and then calls it.
// https://modelcontextprotocol.io/docs/develop/clients/client-best-practices#progressive-tool-discovery
#pragma once

#include "toolkit/hub/core.hpp"

namespace parley::internal {

/// No name of a catalogue is one of these, since each of those has the separator.
inline constexpr std::string_view search_tool_name = "search_tools";
inline constexpr std::string_view call_tool_name = "call_tool";

/// Both throw `ValidationError` for arguments that do not fit.
ToolResult run_search_tool(const HubCore& core, const Json& arguments);
/// The name and the arguments of the tool that `call_tool` was asked for.
std::pair<std::string, Json> read_call_tool(const Json& arguments);

}  // namespace parley::internal
