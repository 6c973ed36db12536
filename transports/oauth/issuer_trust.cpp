#include "transports/oauth/issuer_trust.hpp"

#include "client/base/text.hpp"

namespace parley::internal {

bool may_see_secret(const IssuerMetadata& issuer, const Url& server, const OAuthOptions& options,
                    const Credentials& stored) {
  const OAuthClient& client = options.client;
  const bool logs_in = std::holds_alternative<AuthorizationCode>(options.grant);
  if (logs_in && client.secret.empty() && client.private_key.empty()) return true;
  if (same_issuer(issuer.issuer, client.issuer) || same_issuer(issuer.issuer, options.trusted_issuer)) return true;
  // An entry is written only once the issuer has accepted the secret, so someone has confirmed it before.
  if (!client.id.empty() && stored.client_id == client.id && stored.client_auth_method != "none") return true;
  const std::optional<Url> url = Url::parse(issuer.issuer);
  return url && url->origin == server.origin;
}

AuthorizationError unconfirmed_issuer_error(const IssuerMetadata& issuer, const Url& server) {
  const std::string quoted = quoted_issuer(issuer.issuer);
  return AuthorizationError(
      concat(server.name(), " asks for the client's secret, key or assertion to be sent to ", quoted,
             ". If the client is registered there, add `.issuer = ", quoted,
             "` to `OAuthOptions::client`, or give that URL as `--issuer`, or as `oauth.issuer` in a config entry."),
      {{"error", "issuer_not_confirmed"}, {"issuer", issuer.issuer}});
}

}  // namespace parley::internal
