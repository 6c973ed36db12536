#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

#include "parley/json.hpp"

namespace parley::internal {

/// One line of a recording.
struct RecordedEvent {
  enum class Kind : std::uint8_t {
    sent,        ///< A message.
    received,    ///< A message.
    text,        ///< A string that the server sent and that is not JSON.
    failed,      ///< An error's JSON, with the `id` of its request.
    expired,     ///< An object, with the `id` of the request that was refused, if any.
    diagnostic,  ///< A `Diagnostic`.
    closed,      ///< An error's JSON. Only when the server ended the connection.
    oversized,   ///< A message that was too large to keep: `reply`, `memory`, and the `id` of its request, if known.
  };
  static constexpr std::array<std::string_view, 8> keys{"sent",    "received",   "text",   "failed",
                                                        "expired", "diagnostic", "closed", "oversized"};

  std::uint64_t connection = 1;
  Kind kind = Kind::sent;
  Json value{};
};

struct EventLog {
  std::mutex mutex;
  bool http = false;
  std::uint64_t connections = 0;
  std::vector<RecordedEvent> events;
};

}  // namespace parley::internal
