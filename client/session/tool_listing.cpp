#include "client/session/tool_listing.hpp"

#include "client/session/paging.hpp"

namespace parley::internal {
namespace {

void drop_unusable_tools(const Operation& operation, std::vector<Tool>& tools) {
  if (const auto& allows = operation.session().endpoint().allows_tool)
    std::erase_if(tools, [&](const Tool& tool) { return !allows(tool.name); });
  if (!operation.session().era().mirrors_arguments(operation.session())) return;
  std::erase_if(tools, [&](const Tool& tool) {
    const MirroredArguments mirrored(tool.input_schema);
    if (mirrored.fault().empty()) return false;
    operation.tolerate(DiagnosticKind::invalid_tool,
                       concat("tool ", in_quotes(tool.name), " is left out: ", mirrored.fault()));
    return true;
  });
}

}  // namespace

Async<std::vector<Tool>> list_tools(Operation& operation, bool fresh) {
  Session& session = operation.session();
  if (!session.connected()) co_await session.until_connected(operation);
  const std::uint64_t version = session.tool_catalog().version();
  std::vector<Json> pages;
  std::vector<Tool> tools = co_await list_all<Tool>(operation, Action::list_tools, fresh, &pages);
  session.tool_catalog().remember(std::move(pages), true, version);
  drop_unusable_tools(operation, tools);
  co_return tools;
}

Async<Page<Tool>> list_tools_page(Operation& operation, Cursor cursor) {
  ToolCatalog& catalog = operation.session().tool_catalog();
  const std::uint64_t version = catalog.version();
  const Json json = co_await fetch_page(operation, Action::list_tools, std::move(cursor), false);
  auto page = operation.decode<Page<Tool>>(json);
  catalog.remember(std::vector<Json>(1, json["tools"]), false, version);
  drop_unusable_tools(operation, page.items);
  co_return page;
}

Async<SharedDefinition> look_up(Operation& operation, std::string_view name, bool fresh) {
  return look_up_in(operation, operation.session().tool_catalog(), name,
                    [&operation, fresh] { return list_tools(operation, fresh); });
}

Async<SharedDefinition> look_up_again(Operation& operation, std::string_view name, const SharedDefinition& doubted) {
  ToolCatalog& catalog = operation.session().tool_catalog();
  // Another call may have had the same doubt.
  if (!catalog.listing && catalog.find(name) == doubted) catalog.forget();
  return look_up(operation, name, true);
}

}  // namespace parley::internal
