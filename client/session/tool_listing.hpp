// Listing tools, for the caller and for calls that need a definition.
#pragma once

#include "client/session/pipeline.hpp"

namespace parley::internal {

/// Null for a tool that the server does not list.
using SharedDefinition = std::shared_ptr<ToolDefinition>;

/// Lists every usable tool, and remembers the definitions.
Async<std::vector<Tool>> list_tools(Operation& operation, bool fresh);
Async<Page<Tool>> list_tools_page(Operation& operation, Cursor cursor);

/// Lists the tools unless they are known. Calls that need this at the same time share one listing.
Async<SharedDefinition> look_up(Operation& operation, std::string_view name, bool fresh);
/// The same, when a definition may be out of date.
Async<SharedDefinition> look_up_again(Operation& operation, std::string_view name, const SharedDefinition& doubted);

}  // namespace parley::internal
