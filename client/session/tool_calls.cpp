#include "client/session/tool_calls.hpp"

#include "client/session/definition_checks.hpp"
#include "client/session/tool_checks.hpp"

namespace parley::internal {
namespace {

/// Everything up to the reply to `tools/call`. `tool` gets the definition, where that is known.
Async<Json> send_tool_call(Operation& operation, const ToolCall& call, bool as_task, SharedDefinition& tool) {
  Session& session = operation.session();
  const std::string_view name = call.name;
  require_allowed(session, name);
  if (!session.connected()) co_await session.until_connected(operation);
  const bool check = operation.options().check_arguments.value_or(session.options().check_arguments);
  const bool approve = operation.options().approve != nullptr;

  tool = session.tool_catalog().find(name);
  const bool compare = needs_definition_check(operation, Action::call_tool);
  const bool asks_for_checks = check || operation.options().check_result == true;
  if (!tool && (asks_for_checks || approve || compare || session.era().needs_tool_definition(session)))
    tool = co_await look_up(operation, name, false);
  // `perform` checks too, but only after these two have blamed the arguments or asked a person.
  if (compare && (check || approve)) co_await check_definition(operation);
  if (check && tool) co_await check_arguments(operation, call, tool);
  std::function<Async<>()> check_still_approved;
  if (approve) {
    co_await await_approval(operation, call, tool);
    check_still_approved = [&] { return require_unchanged(operation, name, tool); };
  }

  for (bool first_try = true;; first_try = false) {
    const bool task = tool && session.gate().permits(Action::start_task) && tool->runs_as_task(as_task);
    RequestDetails details;
    details.call = &call;
    details.tool = tool.get();
    if (approve) details.before_resend = &check_still_approved;
    Async<Json> calling = perform(operation, Action::call_tool, task ? session.era().task_params() : Json(), details);
    try {
      co_return co_await calling;
    } catch (const RpcError& error) {
      if (!first_try || error.code() != rpc_code::header_mismatch || !session.era().mirrors_arguments(session)) throw;
    }
    const SharedDefinition current = co_await look_up_again(operation, name, tool);
    if (approve) co_await check_still_approved();
    tool = current;
  }
}

Async<Json> follow_own_task(Operation& operation, Task task) {
  Session& session = operation.session();
  operation.set_task(task.id);
  bool given_up = true;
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
    // With the first two, the server itself has ended the task. After the others it may be healthy, and can be resumed.
    using enum ErrorKind;
    const ErrorKind kind = error.kind();
    given_up = kind != cancelled && kind != rpc && kind != connection && kind != authorization;
    throw;
  }
}

}  // namespace

ToolCall make_tool_call(std::string_view name, Json arguments) {
  if (!arguments.is_object())
    throw ValidationError("a tool's arguments are wrong",
                          {{"", concat("must be an object, not ", describe(arguments.type()))}});
  return {std::string(name), std::move(arguments)};
}

ToolResult read_tool_result(const Operation& operation, const Json& json) {
  auto result = operation.decode<ToolResult>(json);
  const Secrets& secrets = operation.session().endpoint().secrets;
  if (result.is_error && !secrets.empty()) result = operation.decode<ToolResult>(secrets.redact_json(json));
  return result;
}

Async<ToolResult> call_tool(Operation& operation, ToolCall call) {
  SharedDefinition tool;
  Json json = co_await send_tool_call(operation, call, false, tool);
  const Era& era = operation.session().era();
  if (const Json* task = era.created_task(json)) {
    Async<Json> following = follow_own_task(operation, era.read_task(operation, *task));
    json = co_await following;
  }

  ToolResult result = read_tool_result(operation, json);
  const bool check = operation.options().check_result.value_or(operation.session().options().check_result);
  if (check && tool && !result.is_error && tool->output_schema() != nullptr)
    co_await check_result(operation, tool, result, json);
  co_return result;
}

Async<Task> start_tool_task(Operation& operation, ToolCall call) {
  SharedDefinition tool;
  const Json json = co_await send_tool_call(operation, call, true, tool);
  const Era& era = operation.session().era();
  if (const Json* task = era.created_task(json)) co_return era.read_task(operation, *task);
  Task done;
  done.status = "completed";
  done.result = read_tool_result(operation, json);
  co_return done;
}

}  // namespace parley::internal
