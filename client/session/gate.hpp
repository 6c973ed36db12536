#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "parley/methods.hpp"
#include "parley/server.hpp"

namespace parley::internal {

/// Holds what the server declared, and lets through only the methods that this backs. Safe from any thread.
class Gate {
 public:
  /// `fallback_name` stands in for a server that gives none, and `given_name` is the application's for it.
  void record(ServerDescription server, std::string_view fallback_name, std::string_view given_name);
  [[nodiscard]] std::shared_ptr<const ServerDescription> server() const;

  [[nodiscard]] bool permits(Action action) const noexcept { return row(action) != nullptr; }
  /// The method for an action. Throws `CapabilityError` if the server did not declare it.
  const Method& admit(Action action) const {
    const Method* method = row(action);
    return method != nullptr ? *method : refuse(action);
  }
  /// The same two for a row that an extension brings.
  [[nodiscard]] bool permits(const Method& method) const;
  const Method& admit(const Method& method) const;
  /// Throws a `CapabilityError` that lists the missing paths.
  void require(const std::vector<std::string>& paths, std::string_view method = {}) const;

 private:
  static constexpr std::size_t action_count = static_cast<std::size_t>(Action::extension) + 1;
  [[nodiscard]] const Method* row(Action action) const noexcept {
    return permitted_[static_cast<std::size_t>(action)].load(std::memory_order_relaxed);
  }
  [[nodiscard]] const Method& refuse(Action action) const;
  [[noreturn]] void throw_missing(const std::vector<std::string>& missing, std::string_view method) const;

  mutable std::mutex mutex_;
  std::shared_ptr<const ServerDescription> server_ = std::make_shared<ServerDescription>();
  std::string name_;
  std::string given_name_;
  std::array<std::atomic<const Method*>, action_count> permitted_{};
};

}  // namespace parley::internal
