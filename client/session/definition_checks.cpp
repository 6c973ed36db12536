#include "client/session/definition_checks.hpp"

#include <algorithm>

#include "client/session/paging.hpp"
#include "client/session/tool_listing.hpp"

namespace parley::internal {
namespace {

template <class Item>
Async<std::vector<Item>> list_into(Operation& operation, Action action, Catalog<Json>& catalog) {
  if (!operation.session().connected()) co_await operation.session().until_connected(operation);
  const std::uint64_t version = catalog.version();
  std::vector<Json> pages;
  std::vector<Item> items = co_await list_all<Item>(operation, action, false, &pages);
  catalog.remember(std::move(pages), true, version);
  co_return items;
}

const Json& json_of(const Json& definition) { return definition; }
const Json& json_of(const ToolDefinition& definition) { return definition.json(); }

template <class Definition, class List>
Async<> check_in(Operation& operation, Catalog<Definition>& catalog, List list) {
  detail::DefinitionCheck& check = *operation.options().check_definition;
  const Gate& gate = operation.session().gate();
  const std::shared_ptr<Definition> found = co_await look_up_in(operation, catalog, check.name(), list);
  if (found || catalog.complete()) {
    check.check(found ? json_of(*found) : Json(nullptr), *gate.server());
    check.passed = catalog.updates();
    co_return;
  }
  // The listing failed or raced a change, which is no proof that the entry is gone. This one throws the real cause.
  const auto items = co_await list();
  const auto listed = std::ranges::find_if(items, [&](const auto& item) { return identity_of(item) == check.name(); });
  check.check(listed != items.end() ? to_json(*listed) : Json(nullptr), *gate.server());
}

}  // namespace

std::uint64_t list_updates(Session& session, Action action) {
  if (action == Action::call_tool) return session.tool_catalog().updates();
  return (action == Action::get_prompt ? session.prompt_catalog() : session.template_catalog()).updates();
}

Async<> check_definition(Operation& operation) {
  Session& session = operation.session();
  const Action action = operation.options().check_definition->action();
  if (action == Action::call_tool)
    return check_in(operation, session.tool_catalog(), [&] { return list_tools(operation, false); });
  if (action == Action::get_prompt)
    return check_in(operation, session.prompt_catalog(),
                    [&] { return list_into<Prompt>(operation, Action::list_prompts, session.prompt_catalog()); });
  return check_in(operation, session.template_catalog(), [&] {
    return list_into<ResourceTemplate>(operation, Action::list_templates, session.template_catalog());
  });
}

}  // namespace parley::internal
