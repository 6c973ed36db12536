#pragma once

#include <optional>
#include <string_view>

#include "parley/transport.hpp"

namespace parley {

/// What can be told of a message that is too large or too broken to parse. A plain value.
struct MessageEnds {
  bool is_reply = false;
  std::optional<RequestId> id{};  ///< The request that it answers.
};

/// Reads what `Receiver::oversized` is handed, for a receiver that stands in front of a client. Safe from any thread.
MessageEnds read_message_ends(std::string_view head, std::string_view tail);

}  // namespace parley
