#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parley/snapshot.hpp"

namespace parley {

/// What a change means for a client written against the older contract. Worse ones compare greater.
enum class Impact : std::uint8_t {
  safe,
  review,  ///< Could not be decided. It fails like a breaking change.
  breaking,
};
constexpr std::array<std::string_view, 3> names(Impact /*any*/) { return {"safe", "review", "breaking"}; }

/// One difference between two contracts. A plain value.
struct Change {
  Impact impact = Impact::safe;
  std::string path{};  ///< Such as `tools.search.input.filter.tags[]`.
  std::string message{};

  friend bool operator==(const Change&, const Change&) = default;
  void fields(auto& field) {
    field("class", impact);
    field("path", path);
    field("message", message);
  }
};

/// Every difference between two contracts. A plain value.
struct Diff {
  std::vector<Change> changes{};  ///< The worst first, then by path. Empty when the contracts mean the same.

  /// Whether every change is safe.
  [[nodiscard]] bool compatible() const noexcept;
  /// One line a change, for a failing test's message.
  [[nodiscard]] std::string text() const;
};

/// Compares two contracts, in time proportional to their size. Safe from any thread.
Diff diff(const Snapshot& before, const Snapshot& after);

}  // namespace parley
