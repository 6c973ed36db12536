#pragma once

#include <functional>

#include "client/runtime/loop.hpp"
#include "parley/transport.hpp"

namespace parley::internal {

/// Told of an endpoint's connections, on the loop. `opened` may throw to refuse one; otherwise one `ended` follows.
struct ConnectionObserver {
  std::function<void()> opened;
  std::function<void(const ConnectionError& why)> ended;
};

/// The same endpoint, observed. A client tells of a lost connection only through the calls that it fails.
Endpoint observed(Endpoint endpoint, Loop& loop, ConnectionObserver observer);

}  // namespace parley::internal
