#pragma once

#include <memory>

#include "parley/oauth.hpp"
#include "transports/http/http_client.hpp"

namespace parley::internal {

/// Gets tokens for a server with OAuth. Throws `UsageError` for options that cannot work.
std::shared_ptr<Authorizer> oauth_authorizer(const Remote& server, OAuthOptions options);

}  // namespace parley::internal
