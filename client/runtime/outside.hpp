#pragma once

#include <stop_token>
#include <type_traits>

#include "client/runtime/async.hpp"
#include "parley/error.hpp"

namespace parley::internal {

/// Runs code that may block off the loop, and hands back its value or exception. `stop` ends the wait with a
/// `CancelledError`; the code then runs on unwatched, so it must own all that it uses.
template <class Work>
Async<std::invoke_result_t<Work>> outside(Loop& loop, Work work, std::stop_token stop = {}) {
  using Result = std::invoke_result_t<Work>;
  struct Shared {
    std::shared_ptr<Loop> loop;
    AsyncValue<Result> result;
    std::exception_ptr error;
    Signal woken;
    bool done = false;
  };
  const auto shared = std::make_shared<Shared>();
  shared->loop = loop.shared_from_this();
  loop.run_outside(WorkKind::library, [shared, work = std::move(work)]() mutable {
    try {
      if constexpr (std::is_void_v<Result>) {
        work();
      } else {
        shared->result.return_value(work());
      }
    } catch (...) {
      shared->error = std::current_exception();
    }
    shared->loop->post([shared] {
      shared->done = true;
      shared->woken.raise();
    });
  });
  const std::stop_callback on_stop(stop, [shared] { shared->loop->post([shared] { shared->woken.raise(); }); });
  co_await shared->woken;
  if (!shared->done) throw CancelledError("nobody waits for this any more");
  if (shared->error) std::rethrow_exception(std::exchange(shared->error, nullptr));
  co_return shared->result.take();
}

}  // namespace parley::internal
