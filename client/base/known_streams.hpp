#pragma once

#include <string_view>

namespace parley::internal {

/// Whether a request stays open for as long as its client listens. For code that sees only another client's messages.
inline bool is_known_stream(std::string_view method) {
  return method == "subscriptions/listen" || method == "events/stream";
}

}  // namespace parley::internal
