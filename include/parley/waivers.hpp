#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parley {

/// A decision to let one change or finding pass. A plain value.
struct Waiver {
  std::string id{};  ///< A change's whole path, a finding's id, or a rule for all of its findings.
  std::string reason{};
  std::optional<std::string> message{};  ///< If set, only what has exactly this message is accepted.

  friend bool operator==(const Waiver&, const Waiver&) = default;
  void fields(auto& field) {
    field("id", id);
    field("reason", reason);
    field("message", message);
  }
};

/// A project's waivers, as it commits them. A plain value.
struct Waivers {
  std::vector<Waiver> changes{};   ///< For `Diff::accept`.
  std::vector<Waiver> findings{};  ///< For `CheckReport::accept`.

  /// Reads `{"parleyAccept": 1, "changes": [...], "findings": [...]}`, which may have comments. Throws `UsageError`,
  /// also for a waiver that gives no reason.
  static Waivers parse(std::string_view text);
  /// The same from a file, which the error names.
  static Waivers load(const std::string& path);
};

}  // namespace parley
