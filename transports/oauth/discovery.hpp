#pragma once

#include "parley/oauth.hpp"
#include "transports/oauth/fetcher.hpp"
#include "transports/oauth/metadata.hpp"

namespace parley::internal {

/// Who issues tokens for an MCP server.
struct Discovered {
  ResourceMetadata resource;
  IssuerMetadata issuer;
  Zone nearest = Zone::internet;  ///< How near to this machine the server may send the client.

  [[nodiscard]] TokenKey key() const { return {issuer.issuer, resource.resource}; }
};

/// Sends a request with no token, because the server's challenge may be the only way to its metadata.
Async<Need> provoke_refusal(Loop& loop, const Remote& server);

/// Follows the refusal in `need` to the issuer. Arguments must last until the coroutine ends.
Async<Discovered> discover(Loop& loop, const Remote& server, const OAuthOptions& options, const Need& need);

}  // namespace parley::internal
