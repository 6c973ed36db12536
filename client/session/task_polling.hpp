#pragma once

#include <algorithm>
#include <string>

#include "client/session/pipeline.hpp"
#include "parley/tasks.hpp"

// What both eras share of following a task.
namespace parley::internal {

/// Waits as long as the server asked. That silence is expected, so the idle clock starts after it.
inline Async<> pause_before_poll(Operation& operation, const Task* task) {
  constexpr Duration usual{500};
  constexpr Duration shortest{10};
  const Duration asked = task != nullptr && task->poll_interval_ms ? Duration(*task->poll_interval_ms) : usual;
  operation.restart_idle_clock(std::max(asked, shortest));
  return sleep_for(operation.session().loop(), std::max(asked, shortest));
}

inline Async<Json> poll_task(Operation& operation, std::string_view id) {
  return perform(operation, Action::get_task, {{"taskId", id}});
}

inline CancelledError task_cancelled(const Json& task) {
  return CancelledError(concat("the task was cancelled: ", task["statusMessage"].string_or("no reason was given")));
}

}  // namespace parley::internal
