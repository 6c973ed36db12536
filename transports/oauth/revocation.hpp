#pragma once

#include "parley/logout.hpp"
#include "transports/http/http_client.hpp"

namespace parley::internal {

/// Erases a server's entries from the store, and revokes their tokens (RFC 7009).
Async<LogoutResult> log_out(Loop& loop, Remote server, OAuthOptions options);

}  // namespace parley::internal
