#include "transports/oauth/metadata.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "transports/oauth/form.hpp"

namespace parley::internal {
namespace {

Words words_in(const Json& list) {
  Words words;
  for (const Json& item : list)
    if (item.is_string()) words.emplace_back(item.as_string());
  return words;
}

/// Entra's metadata for many tenants has `{tenantid}` where its redirects have the person's tenant.
bool is_name_of(const IssuerMetadata& issuer, std::string_view name) {
  if (name == issuer.issuer) return true;
  constexpr std::string_view placeholder = "{tenantid}";
  std::string other = issuer.other_name;
  if (const std::size_t at = other.find(placeholder); at < name.size())
    other.replace(at, placeholder.size(), name.substr(at, name.find('/', at) - at));
  return !other.empty() && name == other;
}

}  // namespace

bool same_issuer(std::string_view left, std::string_view right) {
  return !left.empty() && without_final_slash(left) == without_final_slash(right);
}

std::string quoted_issuer(std::string_view issuer) { return Json(issuer).dump(); }

std::string how_to_trust(std::string_view issuer) {
  return concat(". If you trust it, give ", quoted_issuer(issuer),
                " as `OAuthOptions::trusted_issuer`, `--trusted-issuer`, or `oauth.trustedIssuer` in a config entry.");
}

bool resource_covers(std::string_view resource, const Url& server) {
  const std::optional<Url> url = Url::parse(resource);
  return url && url->origin == server.origin &&
         (server.path + "/").starts_with(concat(without_final_slash(url->path), "/"));
}

bool has_word(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

Words split_scopes(std::string_view text) {
  Words scopes;
  std::set<std::string_view> seen;
  for (const std::string_view scope : split(text, " "))
    if (seen.insert(scope).second) scopes.emplace_back(scope);
  return scopes;
}

bool has_scopes(std::string_view granted, std::string_view wanted) {
  return split_scopes(concat(granted, " ", wanted)).size() == split_scopes(granted).size();
}

Words resource_metadata_urls(const Url& server) {
  const std::string root = server.origin + "/.well-known/oauth-protected-resource";
  const std::string_view path = without_final_slash(server.path);
  if (path.empty()) return {root};
  if (path == server.path) return {root + server.path, root};
  return {root + server.path, concat(root, path), root};
}

Words issuer_metadata_urls(const Url& issuer) {
  const std::string_view path = without_final_slash(issuer.path);
  Words urls{concat(issuer.origin, "/.well-known/oauth-authorization-server", path),
             concat(issuer.origin, "/.well-known/openid-configuration", path)};
  if (!path.empty()) urls.push_back(concat(issuer.origin, path, "/.well-known/openid-configuration"));
  return urls;
}

std::optional<ResourceMetadata> read_resource_metadata(const Json& document, const Url& server) {
  ResourceMetadata metadata{.resource = std::string(document["resource"].string_or("")),
                            .issuers = words_in(document["authorization_servers"]),
                            .scopes = words_in(document["scopes_supported"]),
                            .dpop_required = document["dpop_bound_access_tokens_required"] == true};
  if (metadata.resource.empty() || metadata.issuers.empty()) return std::nullopt;
  if (!resource_covers(metadata.resource, server))
    throw AuthorizationError(
        concat("the metadata of ", server.name(), " is for another resource, ", in_quotes(metadata.resource)));
  return metadata;
}

std::optional<IssuerMetadata> read_issuer_metadata(const Json& document, std::string_view issuer, bool trusted) {
  const auto text = [&](std::string_view key) { return std::string(document[key].string_or("")); };
  IssuerMetadata metadata{.issuer = text("issuer"),
                          .authorization_endpoint = text("authorization_endpoint"),
                          .token_endpoint = text("token_endpoint"),
                          .registration_endpoint = text("registration_endpoint"),
                          .scopes = words_in(document["scopes_supported"]),
                          .auth_methods = words_in(document["token_endpoint_auth_methods_supported"]),
                          .pkce = has_word(words_in(document["code_challenge_methods_supported"]), "S256"),
                          .metadata_documents = document["client_id_metadata_document_supported"] == true,
                          .names_itself = document["authorization_response_iss_parameter_supported"] == true,
                          .revocation_endpoint = text("revocation_endpoint"),
                          .entra = document.contains("cloud_instance_name")};
  if (metadata.token_endpoint.empty()) return std::nullopt;
  // One that lists its methods and leaves out S256 does not have it, whoever trusts it.
  if (trusted && document["code_challenge_methods_supported"].is_null()) metadata.pkce = true;
  if (same_issuer(metadata.issuer, issuer)) return metadata;
  // https://www.rfc-editor.org/rfc/rfc8414#section-3.3
  if (!trusted)
    throw AuthorizationError(concat("the metadata of ", in_quotes(issuer), " names another issuer, ",
                                    in_quotes(metadata.issuer), how_to_trust(issuer)),
                             {{"error", "issuer_not_trusted"}, {"issuer", issuer}});
  // Tokens are filed under the name that was trusted, so that it cannot claim those of another.
  metadata.other_name = std::exchange(metadata.issuer, issuer);
  return metadata;
}

IssuerMetadata default_issuer_metadata(const Url& server) {
  return {.issuer = server.origin,
          .authorization_endpoint = server.origin + "/authorize",
          .token_endpoint = server.origin + "/token",
          .registration_endpoint = server.origin + "/register",
          .pkce = true};
}

// https://openid.net/specs/openid-connect-core-1_0.html#OfflineAccess
bool needs_consent_prompt(const IssuerMetadata& issuer, std::string_view scope) {
  // Google has no such scope, and gives a refresh token only with a consent. Entra needs none, and would send a person
  // who may not consent to an administrator.
  if (same_issuer(issuer.issuer, "https://accounts.google.com")) return true;
  return !issuer.entra && has_scopes(scope, "offline_access");
}

std::string read_authorization_code(std::string_view url, std::string_view state, const IssuerMetadata& issuer) {
  Form fields = query_fields(url);
  if (fields["state"] != state) throw AuthorizationError("the browser came back from another login: `state` differs");
  if (fields.contains("iss") ? !is_name_of(issuer, fields["iss"]) : issuer.names_itself)
    throw AuthorizationError(
        concat("the browser came back with `iss` ", in_quotes(fields["iss"]), ", not ", in_quotes(issuer.issuer)));
  if (const std::string& error = fields["error"]; !error.empty()) {
    const std::string& words = fields["error_description"];
    throw AuthorizationError(
        concat("the login failed: ", in_quotes(error), words.empty() ? "" : ", " + in_quotes(words)),
        {{"error", error}});
  }
  if (fields["code"].empty()) throw AuthorizationError("the browser came back with no code");
  return fields["code"];
}

}  // namespace parley::internal
