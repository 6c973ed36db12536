#pragma once

#include <utility>

namespace parley::internal {

/// Runs a function when it goes out of scope, as it does when its coroutine is cancelled.
template <class Function>
class OnExit {
 public:
  explicit OnExit(Function function) : function_(std::move(function)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { function_(); }

 private:
  Function function_;
};

}  // namespace parley::internal
