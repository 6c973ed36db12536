#pragma once

#include <string>

#include "client/session/pipeline.hpp"
#include "parley/tasks.hpp"

// What both eras share of following a task.
namespace parley::internal {

/// Waits as long as the server asked.
Async<> pause_before_poll(Operation& operation, const Task* task);

Async<Json> poll_task(Operation& operation, std::string_view id);

/// Waits before a request about a task is sent again, or throws the error if that would not help. A gateway that is
/// busy, limits the rate or drops a connection is no reason to give the task up.
Async<> pause_after_failure(Operation& operation, ConnectionError error, int failures);

Async<Json> poll_task_with_retries(Operation& operation, std::string id);

CancelledError task_cancelled(const Json& task);

}  // namespace parley::internal
