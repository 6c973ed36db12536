#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "parley/transport.hpp"

// Making sense of text that is not simply one well-formed message.
namespace parley::internal {

/// How much of each end of a message is enough to find its id.
inline constexpr std::size_t salvage_bytes = 128;

/// Where a message or batch starts in a line that may begin with noise, or `npos`.
std::size_t find_message_start(std::string_view line) noexcept;

/// What the two ends of an unreadable message tell about it.
struct Salvaged {
  bool is_reply = false;
  std::optional<RequestId> id{};
};
Salvaged salvage(std::string_view head, std::string_view tail);

/// The id of one of our requests, even if the server echoed it as a string.
std::optional<RequestId> own_request_id(const Json& id) noexcept;

}  // namespace parley::internal
