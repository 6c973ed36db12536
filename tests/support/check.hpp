#pragma once

#include <doctest/doctest.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "parley/parley.hpp"

namespace parley::test {

/// The exception of type `Expected` that `action` throws. Anything else fails the test.
template <class Expected>
Expected thrown(auto action) {
  try {
    static_cast<void>(action());
  } catch (const Expected& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Checks that text, such as an error's `what()`, holds a part, and shows both when it does not.
#define CHECK_CONTAINS(text, part) ::parley::test::check_contains(text, part, __FILE__, __LINE__)
inline void check_contains(std::string_view text, std::string_view part, const char* file, int line) {
  INFO(std::string(file), ":", line, ": looking for <", part, "> in <", text, ">");
  CHECK(contains(text, part));
}

/// Collects values from callbacks on any thread, and lets the test wait for them.
template <class T>
class Events {
 public:
  void add(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
    added_.notify_all();
  }
  /// A callback that adds its argument.
  auto sink() {
    return [this](const T& value) { add(value); };
  }
  /// Waits until there are `count`, and returns the last of those.
  T wait(std::size_t count = 1) {
    std::unique_lock lock(mutex_);
    if (!added_.wait_for(lock, std::chrono::seconds(30), [&] { return values_.size() >= count; }))
      throw std::runtime_error("an event never came");
    return values_[count - 1];
  }
  std::vector<T> all() {
    const std::lock_guard lock(mutex_);
    return values_;
  }
  std::size_t size() { return all().size(); }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  std::vector<T> values_;
};

}  // namespace parley::test
