#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace parley {

/// A revision of the protocol that Parley speaks. Later ones compare greater.
enum class Revision : std::uint8_t { v2024_11_05, v2025_03_26, v2025_06_18, v2025_11_25, v2026_07_28 };

/// Every revision, oldest first.
inline constexpr std::array all_revisions{Revision::v2024_11_05, Revision::v2025_03_26, Revision::v2025_06_18,
                                          Revision::v2025_11_25, Revision::v2026_07_28};
inline constexpr Revision latest_revision = all_revisions.back();
inline constexpr Revision latest_legacy_revision = Revision::v2025_11_25;

/// Modern revisions are stateless. Legacy ones open with `initialize`.
constexpr bool is_modern(Revision revision) noexcept { return revision > latest_legacy_revision; }

/// The name on the wire, such as "2025-11-25". The text is static.
std::string_view to_string(Revision revision) noexcept;
/// The revision with this name, if Parley speaks it.
std::optional<Revision> parse_revision(std::string_view name) noexcept;

}  // namespace parley
