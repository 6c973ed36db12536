#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "parley/transport.hpp"

// Making sense of text that is not simply one well-formed message.
namespace parley::internal {

/// How much of each end of a message is enough to find its id.
inline constexpr std::size_t salvage_bytes = 128;

/// `find_message_start` for a line that does not open in the usual way.
std::size_t search_for_message(std::string_view line) noexcept;

/// Where a message or batch starts in a line that may begin with noise, or `npos`.
inline std::size_t find_message_start(std::string_view line) noexcept {
  return line.starts_with("{\"") ? 0 : search_for_message(line);
}

/// What the two ends of an unreadable message tell about it.
struct Salvaged {
  bool is_reply = false;
  std::optional<RequestId> id{};
};
Salvaged salvage(std::string_view head, std::string_view tail);

}  // namespace parley::internal
