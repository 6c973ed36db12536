#include "client/session/definition_checks.hpp"

#include "client/session/paging.hpp"
#include "client/session/tool_listing.hpp"
#include "parley/definition_check.hpp"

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

/// Null if the server does not list it.
template <class Definition, class List>
Async<Json> live_definition(Operation& operation, Catalog<Definition>& catalog, std::string_view name, List list) {
  const std::shared_ptr<Definition> found = co_await look_up_in(operation, catalog, name, list);
  if (found) co_return json_of(*found);
  if (catalog.complete()) co_return nullptr;
  // The listing failed or raced a change, which is no proof that the entry is gone. This one throws the real cause.
  const auto items = co_await list();
  for (const auto& item : items)
    if (identity_of(item) == name) co_return to_json(item);
  co_return nullptr;
}

Async<Json> live_definition(Operation& operation, Action action, std::string_view name) {
  Session& session = operation.session();
  if (action == Action::call_tool)
    return live_definition(operation, session.tool_catalog(), name, [&] { return list_tools(operation, false); });
  if (action == Action::get_prompt)
    return live_definition(operation, session.prompt_catalog(), name, [&] {
      return list_into<Prompt>(operation, Action::list_prompts, session.prompt_catalog());
    });
  return live_definition(operation, session.template_catalog(), name, [&] {
    return list_into<ResourceTemplate>(operation, Action::list_templates, session.template_catalog());
  });
}

}  // namespace

bool has_definition_check(const Operation& operation, Action action) {
  const auto& check = operation.options().check_definition;
  return check && check->action() == action;
}

Async<> check_definition(Operation& operation) {
  detail::DefinitionCheck& check = *operation.options().check_definition;
  Async<Json> finding = live_definition(operation, check.action(), check.name());
  const Json definition = co_await finding;
  check.check(definition, *operation.session().gate().server());
}

}  // namespace parley::internal
