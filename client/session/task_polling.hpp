#pragma once

#include <string>

#include "client/session/pipeline.hpp"
#include "parley/tasks.hpp"

// What both eras share of following a task.
namespace parley::internal {

/// Waits as long as the server asked.
Async<> pause_before_poll(Operation& operation, const Task* task);

Async<Json> poll_task(Operation& operation, std::string_view id);

/// The task's state. A gateway that is busy or limits the rate of polls is no reason to give the task up.
Async<Json> poll_task_patiently(Operation& operation, std::string id);

CancelledError task_cancelled(const Json& task);

}  // namespace parley::internal
