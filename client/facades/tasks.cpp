#include "parley/tasks.hpp"

#include "client/session/task_polling.hpp"
#include "client/session/tool_calls.hpp"

namespace parley {
namespace {

using internal::Async;
using internal::Operation;

Async<Task> get_task(Operation& operation, std::string id) {
  const Json state = co_await poll_task(operation, id);
  co_return operation.session().era().read_task(operation, state);
}

Async<ToolResult> resume_task(Operation& operation, std::string id) {
  co_await operation.session().until_connected(operation);
  Async<Json> following = operation.session().era().follow_task(operation, std::move(id), std::nullopt);
  const Json result = co_await following;
  co_return operation.decode<ToolResult>(result);
}

}  // namespace

Call<Task> Tasks::start_async(std::string_view tool, Arguments arguments, CallOptions options) const {
  session()->gate().admit(Action::call_tool);
  return internal::start(session(), Action::start_task, std::move(options), internal::start_tool_task,
                         internal::tool_call_params(tool, std::move(arguments.json)));
}

Call<Task> Tasks::get_async(std::string_view id, CallOptions options) const {
  return internal::start(session(), Action::get_task, std::move(options), get_task, std::string(id));
}

Call<ToolResult> Tasks::resume_async(std::string_view id, CallOptions options) const {
  return internal::start(session(), Action::get_task, std::move(options), resume_task, std::string(id));
}

Call<void> Tasks::cancel_async(std::string_view id, CallOptions options) const {
  return start_fetch<void>(session(), Action::cancel_task, {{"taskId", id}}, std::move(options));
}

}  // namespace parley
