#pragma once

#include "parley/config.hpp"
#include "parley/hub.hpp"

namespace parley::internal {

/// The hub's client options, with a server's name, its own options and the timeouts of its config entry added.
ClientOptions options_for(const HubServer& server, const HubOptions& hub, const std::optional<ServerConfig>& entry);

}  // namespace parley::internal
