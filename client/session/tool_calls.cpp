#include "client/session/tool_calls.hpp"

#include "client/session/paging.hpp"

namespace parley::internal {
namespace {

using Definition = std::shared_ptr<ToolDefinition>;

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

/// Lists the tools unless they are known. Calls that need this at the same time share one listing.
Async<Definition> look_up(Operation& operation, std::string_view name, bool fresh) {
  Session& session = operation.session();
  ToolCatalog& catalog = session.tool_catalog();
  // A list that raced a change is not remembered, and a server may well change its tools just after it starts.
  for (int tries = 0; tries < 3 && !catalog.complete() && !catalog.find(name); ++tries) {
    if (catalog.listing) {
      co_await catalog.listing_ended.next();
      continue;
    }
    catalog.listing = true;
    const OnExit done([&] {
      catalog.listing = false;
      session.loop().defer([alive = session.shared_from_this()] { alive->tool_catalog().listing_ended.raise(); });
    });
    try {
      co_await list_tools(operation, fresh);
    } catch (const RpcError& error) {
      // The tool may work even though the list does not. Only a list that the server lacks is not asked for again.
      if (error.code() == rpc_code::method_not_found) catalog.remember({}, true, catalog.version());
      break;
    }
  }
  co_return catalog.find(name);
}

Async<Definition> look_up_again(Operation& operation, std::string_view name, const Definition& doubted) {
  ToolCatalog& catalog = operation.session().tool_catalog();
  // Another call may have had the same doubt.
  if (!catalog.listing && catalog.find(name) == doubted) catalog.forget();
  return look_up(operation, name, true);
}

std::vector<Violation> violations_of(const Operation& operation, const Schema* schema, const Json& value) {
  if (schema == nullptr) return {};
  Verdict verdict = schema->validate(value);
  if (verdict.status == Verdict::Status::unchecked)
    operation.tolerate(DiagnosticKind::unchecked_schema, "a tool's schema could not be checked: " + verdict.reason);
  return verdict.status == Verdict::Status::invalid ? std::move(verdict.violations) : std::vector<Violation>();
}

std::vector<Violation> result_violations(const Operation& operation, const Definition& tool, const ToolResult& result) {
  if (!tool || result.is_error ||
      !operation.options().check_result.value_or(operation.session().options().check_result))
    return {};
  const Schema* schema = tool->output_schema();
  if (schema != nullptr && !result.structured_content) return {{"", "has no structured content"}};
  return violations_of(operation, schema, result.structured_content.value_or(nullptr));
}

/// Everything up to the reply to `tools/call`. `tool` gets the definition, where that is known.
Async<Json> send_tool_call(Operation& operation, const Json& params, bool as_task, Definition& tool) {
  Session& session = operation.session();
  if (!session.connected()) co_await session.until_connected(operation);
  const std::string_view name = params["name"].as_string();
  const bool check = operation.options().check_arguments.value_or(session.options().check_arguments);
  tool = session.tool_catalog().find(name);
  if (!tool && (check || session.era().needs_tool_definition(session))) tool = co_await look_up(operation, name, false);

  if (check && tool && !violations_of(operation, tool->input_schema(), params["arguments"]).empty()) {
    tool = co_await look_up_again(operation, name, tool);
    const auto violations = violations_of(operation, tool ? tool->input_schema() : nullptr, params["arguments"]);
    if (!violations.empty())
      throw ValidationError(concat("the arguments do not fit tool ", in_quotes(name)), violations);
  }

  for (bool first_try = true;; first_try = false) {
    const bool task = tool && session.gate().permits(Action::start_task) && tool->runs_as_task(as_task);
    RequestDetails details;
    details.tool = tool.get();
    Async<Json> calling = perform(operation, Action::call_tool, task ? session.era().as_task(params) : params, details);
    try {
      co_return co_await calling;
    } catch (const RpcError& error) {
      if (!first_try || error.code() != rpc_code::header_mismatch || !session.era().mirrors_arguments(session)) throw;
    }
    tool = co_await look_up_again(operation, name, tool);
  }
}

Async<Json> follow_own_task(Operation& operation, Task task) {
  Session& session = operation.session();
  bool given_up = true;
  // Only this call knows the id, so nobody else could stop the task.
  const OnExit cancel([&] {
    if (given_up && session.connected() && session.gate().permits(Action::cancel_task))
      session.run_in_background("tasks/cancel", fetch<void>, Action::cancel_task, Json{{"taskId", task.id}});
  });
  Async<Json> following = session.era().follow_task(operation, task.id, task);
  try {
    Json result = co_await following;
    given_up = false;
    co_return result;
  } catch (const Error& error) {
    // With these two, the server itself has ended the task.
    given_up = error.kind() != ErrorKind::cancelled && error.kind() != ErrorKind::rpc;
    throw;
  }
}

}  // namespace

Json tool_call_params(std::string_view name, Json arguments) {
  if (!arguments.is_object())
    throw ValidationError("a tool's arguments are wrong",
                          {{"", concat("must be an object, not ", describe(arguments.type()))}});
  return {{"name", name}, {"arguments", std::move(arguments)}};
}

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

Async<ToolResult> call_tool(Operation& operation, Json params) {
  Definition tool;
  Json json = co_await send_tool_call(operation, params, false, tool);
  const Era& era = operation.session().era();
  if (const Json* task = era.created_task(json)) {
    Async<Json> following = follow_own_task(operation, era.read_task(operation, *task));
    json = co_await following;
  }
  auto result = operation.decode<ToolResult>(json);
  std::vector<Violation> violations = result_violations(operation, tool, result);
  if (violations.empty()) co_return result;

  const std::string_view name = params["name"].as_string();
  try {
    const Definition current = co_await look_up_again(operation, name, tool);
    if (current) violations = result_violations(operation, current, result);
  } catch (const Error&) {
    // The tool has run, so the caller must get its result, if only inside the error.
  }
  if (violations.empty()) co_return result;
  throw ValidationError(concat("the result of tool ", in_quotes(name), " breaks its output schema"), violations, json);
}

Async<Task> start_tool_task(Operation& operation, Json params) {
  Definition tool;
  const Json json = co_await send_tool_call(operation, params, true, tool);
  const Era& era = operation.session().era();
  if (const Json* task = era.created_task(json)) co_return era.read_task(operation, *task);
  Task done;
  done.status = "completed";
  done.result = operation.decode<ToolResult>(json);
  co_return done;
}

}  // namespace parley::internal
