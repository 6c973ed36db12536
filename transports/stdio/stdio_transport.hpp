#pragma once

#include "transports/stdio/child.hpp"

namespace parley::internal {

/// On the connection's loop: starts the command, or throws `ConnectionError`.
std::unique_ptr<Transport> open_stdio(const Command& command, std::shared_ptr<Receiver> receiver, const Limits& limits,
                                      const Secrets& secrets);

}  // namespace parley::internal
