#pragma once

#include <optional>
#include <string>

#include "parley/oauth.hpp"
#include "transports/oauth/fetcher.hpp"
#include "transports/oauth/form.hpp"
#include "transports/oauth/jwt.hpp"
#include "transports/oauth/metadata.hpp"

// Requests that a client makes to an issuer. A refusal is an `AuthorizationError` with the issuer's code and reason.
// What is secret in a request or a response joins the server's secrets.
namespace parley::internal {

/// A client, and how it proves who it is.
struct ClientIdentity {
  OAuthClient client{};
  std::string auth_method{};
};

/// The client that `credentials` belong to, which may be the `given` one. Throws if its secret was not given.
ClientIdentity identity_for(const Credentials& credentials, const OAuthClient& given, const IssuerMetadata& issuer);

void add_secrets(const Secrets& secrets, const Credentials& credentials);

/// Asks for a token, and returns a response that has one.
Async<Json> request_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                          Form form, std::optional<SigningKey> dpop_key);

/// Puts a token response into credentials, keeping the refresh token and scope if it has none.
void take_tokens(const Json& response, std::int64_t now, Credentials& credentials);

/// `kind` is "access_token" or "refresh_token".
Async<> revoke_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                     std::string token, std::string kind);

/// Registers a client for the authorization code grant (RFC 7591), and returns credentials with no tokens yet.
Async<Credentials> register_client(const Fetcher& fetcher, const IssuerMetadata& issuer, std::string name,
                                   std::string redirect_uri, std::string scope);

}  // namespace parley::internal
