#pragma once

#include "parley/oauth.hpp"
#include "transports/oauth/discovery.hpp"

namespace parley::internal {

/// Whether the client's secret, key or assertion may go to this issuer with nobody asked, or there is none. `stored` is
/// what the store has for that issuer and server.
bool may_see_secret(const IssuerMetadata& issuer, const Url& server, const OAuthOptions& options,
                    const Credentials& stored);

/// Names the issuer, and the line that allows it.
AuthorizationError unconfirmed_issuer_error(const IssuerMetadata& issuer, const Url& server);

}  // namespace parley::internal
