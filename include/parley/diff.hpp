#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/snapshot.hpp"
#include "parley/waivers.hpp"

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
  /// For a description, a title or instructions: the whole texts, which the message cuts short.
  std::optional<std::string> old_text{};
  std::optional<std::string> new_text{};
  std::optional<std::string> accepted{};  ///< The reason, if a waiver lets it pass.

  friend bool operator==(const Change&, const Change&) = default;
  void fields(auto& field) {
    field("class", impact);
    field("path", path);
    field("message", message);
    field("oldText", old_text);
    field("newText", new_text);
    field("accepted", accepted);
  }
};

/// Every difference between two contracts. A plain value.
struct Diff {
  std::vector<Change> changes{};        ///< The worst first, then by path. Empty when the contracts mean the same.
  std::vector<Waiver> stale_waivers{};  ///< Those given to `accept` that match no change.

  /// Lets the changes pass that these name.
  Diff& accept(const std::vector<Waiver>& waivers);
  /// Whether every change is safe or accepted.
  [[nodiscard]] bool compatible() const noexcept;
  /// One line a change, for a failing test's message.
  [[nodiscard]] std::string text() const;
  /// For a pull request: breaking changes first, grouped by tool, safe ones folded, and descriptions in full.
  [[nodiscard]] std::string markdown() const;
};

/// Compares two contracts, in time proportional to their size. Safe from any thread.
Diff diff(const Snapshot& before, const Snapshot& after);

}  // namespace parley
