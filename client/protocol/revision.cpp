#include "parley/revision.hpp"

namespace parley {

std::string_view to_string(Revision revision) noexcept {
  constexpr std::array<std::string_view, all_revisions.size()> dates{"2024-11-05", "2025-03-26", "2025-06-18",
                                                                     "2025-11-25", "2026-07-28"};
  return dates[static_cast<std::size_t>(revision)];
}

std::optional<Revision> parse_revision(std::string_view name) noexcept {
  for (const Revision revision : all_revisions)
    if (to_string(revision) == name) return revision;
  return std::nullopt;
}

}  // namespace parley
