#include "client/session/task_polling.hpp"

#include <algorithm>

namespace parley::internal {

Async<> pause_before_poll(Operation& operation, const Task* task) {
  constexpr Duration usual{500};
  constexpr Duration shortest{10};
  const Duration asked = task != nullptr && task->poll_interval_ms ? Duration(*task->poll_interval_ms) : usual;
  return operation.sleep(std::max(asked, shortest));
}

Async<Json> poll_task(Operation& operation, std::string_view id) {
  return perform(operation, Action::get_task, {{"taskId", id}});
}

Async<Json> poll_task_patiently(Operation& operation, std::string id) {
  constexpr int most_failures = 8;
  for (int failures = 1;; ++failures) {
    Duration pause = std::chrono::seconds(failures);
    try {
      co_return co_await poll_task(operation, id);
    } catch (const ConnectionError& error) {
      const ConnectionFacts facts = error.facts();
      if (failures == most_failures || (facts.http_status != 429 && facts.http_status < 500)) throw;
      if (facts.retry_after) pause = std::min(*facts.retry_after, std::chrono::seconds(std::chrono::hours(24)));
    }
    co_await operation.sleep(pause);
  }
}

CancelledError task_cancelled(const Json& task) {
  return CancelledError(concat("the task was cancelled: ", task["statusMessage"].string_or("no reason was given")));
}

}  // namespace parley::internal
