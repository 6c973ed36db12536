#pragma once

#include <memory>

#include "client/runtime/async.hpp"
#include "client/session/channel.hpp"
#include "client/session/operation.hpp"

namespace parley::internal {

/// How a negotiation starts.
enum class Opening : std::uint8_t {
  probe,            ///< Send `server/discover`, and `initialize` if that fails.
  probe_then_wait,  ///< The same, and also after a silence, because a legacy process may never answer.
  initialize,       ///< The server is known to be legacy.
};

/// A slow server answered the probe, but then got `initialize` too. That may have made its process a legacy one for
/// good.
struct OpenedInBothEras : std::exception {};

/// Finds the newest revision that both sides speak, and reads the server's description. Only with
/// `probe_then_wait` can it throw `OpenedInBothEras`.
Async<ServerDescription> negotiate(const Operation& operation, std::shared_ptr<Channel> channel, Opening opening);

}  // namespace parley::internal
