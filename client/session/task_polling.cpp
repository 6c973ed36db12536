#include "client/session/task_polling.hpp"

#include <algorithm>

namespace parley::internal {

Async<> pause_before_poll(Operation& operation, const Task* task) {
  constexpr Duration usual{500};    // Feels prompt, and costs a server little.
  constexpr Duration shortest{10};  // An interval of zero must not make a busy loop.
  const Duration asked = task != nullptr && task->poll_interval_ms ? Duration(*task->poll_interval_ms) : usual;
  return operation.sleep(std::max(asked, shortest));
}

Async<Json> poll_task(Operation& operation, std::string_view id) {
  return perform(operation, Action::get_task, {{"taskId", id}});
}

Async<> pause_after_failure(Operation& operation, ConnectionError error, int failures) {
  // With the pauses below, that is half a minute in which nothing got through.
  constexpr int most_failures = 8;
  const ConnectionFacts facts = error.facts();
  const int status = facts.http_status.value_or(0);
  const bool passing = status == 0 || status == 408 || status == 429 || status >= 500;
  if (failures >= most_failures || !passing || !operation.session().recoverable()) throw error;
  const std::chrono::seconds asked = facts.retry_after.value_or(std::chrono::seconds(failures));
  co_await operation.sleep(std::min<std::chrono::seconds>(asked, std::chrono::hours(24)));
}

Async<Json> poll_task_with_retries(Operation& operation, std::string id) {
  for (int failures = 1;; ++failures) {
    Async<> pause;
    try {
      co_return co_await poll_task(operation, id);
    } catch (const ConnectionError& error) {
      pause = pause_after_failure(operation, error, failures);
    }
    co_await pause;
  }
}

CancelledError task_cancelled(const Json& task) {
  return CancelledError(concat("the task was cancelled: ", task["statusMessage"].string_or("no reason was given")));
}

}  // namespace parley::internal
