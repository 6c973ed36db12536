#pragma once

#include <optional>
#include <string>

#include "parley/oauth.hpp"
#include "transports/oauth/fetcher.hpp"
#include "transports/oauth/form.hpp"
#include "transports/oauth/jwt.hpp"
#include "transports/oauth/metadata.hpp"

namespace parley::internal {

/// A client, and how it proves who it is.
struct ClientIdentity {
  OAuthClient client{};
  std::string auth_method{};  ///< Empty to choose from what the server supports.
};

/// Asks for a token, and returns a response that has one. A refusal is an `AuthorizationError` whose `error` detail is
/// the server's code.
Async<Json> request_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                          Form form, std::optional<SigningKey> dpop_key);

/// Puts a token response into credentials, keeping the refresh token and scope if it has none.
void take_tokens(const Json& response, std::int64_t now, Credentials& credentials);

/// Registers a client for the authorization code grant (RFC 7591), and returns credentials with no tokens yet.
Async<Credentials> register_client(const Fetcher& fetcher, const IssuerMetadata& issuer, std::string name,
                                   std::string redirect_uri, std::string scope);

}  // namespace parley::internal
