#pragma once

#include <stop_token>

#include "client/runtime/async.hpp"
#include "parley/error.hpp"

namespace parley::internal {

/// The result of `work`, unless `stop` comes first: that destroys it, and throws `CancelledError`.
template <class T>
Async<T> interruptible(Loop& loop, Async<T> work, std::stop_token stop) {
  const auto woken = std::make_shared<Signal>();
  const auto wake = [&loop, woken] { loop.post([woken] { woken->raise(); }); };
  const std::stop_callback on_stop(stop, wake);
  work.start(wake);
  Signal& signal = *woken;
  co_await signal;
  if (!work.running()) co_return work.result();
  work = {};
  throw CancelledError("nobody waits for this any more");
}

}  // namespace parley::internal
