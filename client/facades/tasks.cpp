#include "parley/tasks.hpp"

#include "client/session/task_polling.hpp"
#include "client/session/tool_calls.hpp"

namespace parley {
namespace {

using internal::Async;
using internal::Operation;

Async<Task> get_task(Operation& operation, std::string id) {
  operation.set_task(id);
  const Json state = co_await poll_task(operation, id);
  Task task = operation.session().era().read_task(operation, state);
  if (task.result) task.result = read_tool_result(operation, state["result"]);
  co_return task;
}

Async<> cancel_task(Operation& operation, std::string id) {
  operation.set_task(id);
  Json params = {{"taskId", id}};
  co_await perform(operation, Action::cancel_task, std::move(params));
}

Async<ToolResult> resume_task(Operation& operation, std::string id) {
  operation.set_task(id);
  co_await operation.session().until_connected(operation);
  Async<Json> following = operation.session().era().follow_task(operation, std::move(id), std::nullopt);
  const Json result = co_await following;
  co_return read_tool_result(operation, result);
}

}  // namespace

Call<Task> Tasks::start_async(std::string_view tool, Arguments arguments, CallOptions options) const {
  session()->gate().admit(Action::call_tool);
  return internal::start(session(), Action::start_task, std::move(options), internal::start_tool_task,
                         internal::make_tool_call(tool, std::move(arguments.json)));
}

Call<Task> Tasks::get_async(std::string_view id, CallOptions options) const {
  return internal::start(session(), Action::get_task, std::move(options), get_task, std::string(id));
}

Call<ToolResult> Tasks::resume_async(std::string_view id, CallOptions options) const {
  return internal::start(session(), Action::get_task, std::move(options), resume_task, std::string(id));
}

Call<void> Tasks::cancel_async(std::string_view id, CallOptions options) const {
  return internal::start(session(), Action::cancel_task, std::move(options), cancel_task, std::string(id));
}

}  // namespace parley
