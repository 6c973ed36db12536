// Listing tools, for the caller and for calls that need a definition.
#pragma once

#include "client/session/pipeline.hpp"

namespace parley::internal {

/// Null for a tool that the server does not list.
using SharedDefinition = std::shared_ptr<ToolDefinition>;

/// Lists every usable tool, and remembers the definitions.
Async<std::vector<Tool>> list_tools(Operation& operation, bool fresh);
Async<Page<Tool>> list_tools_page(Operation& operation, Cursor cursor);

/// Awaits `list()`, which fills the catalog, unless the entries are known. Calls that need this at the same time share
/// one listing.
template <class Definition, class List>
Async<std::shared_ptr<Definition>> look_up_in(Operation& operation, Catalog<Definition>& catalog, std::string_view name,
                                              List list) {
  Session& session = operation.session();
  // A list that raced a change is not remembered, and a server may well change its tools just after it starts.
  for (int tries = 0; tries < 3 && !catalog.complete() && !catalog.find(name); ++tries) {
    if (catalog.listing) {
      co_await catalog.listing_ended.next();
      continue;
    }
    catalog.listing = true;
    const OnExit done([&] {
      catalog.listing = false;
      session.loop().defer([alive = session.shared_from_this(), &catalog] { catalog.listing_ended.raise(); });
    });
    try {
      co_await list();
    } catch (const RpcError& error) {
      // The tool may work even though the list does not. Only a list that the server lacks is not asked for again.
      if (error.code() == rpc_code::method_not_found) catalog.remember({}, true, catalog.version());
      break;
    }
  }
  co_return catalog.find(name);
}

/// Lists the tools unless they are known.
Async<SharedDefinition> look_up(Operation& operation, std::string_view name, bool fresh);
/// The same, when a definition may be out of date.
Async<SharedDefinition> look_up_again(Operation& operation, std::string_view name, const SharedDefinition& doubted);

}  // namespace parley::internal
