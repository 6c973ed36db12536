#include "transports/oauth/metadata.hpp"

#include <algorithm>
#include <set>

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

/// Whether a token for `resource` is meant for `server`: it is that URL, or one above it.
bool resource_covers(std::string_view resource, const Url& server) {
  const std::optional<Url> url = Url::parse(resource);
  return url && url->origin == server.origin &&
         (server.path + "/").starts_with(concat(without_final_slash(url->path), "/"));
}

}  // namespace

bool has_word(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

Words split_scopes(std::string_view text) {
  Words scopes;
  std::set<std::string_view> seen;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view scope = text.substr(at, text.find(' ', at) - at);
    if (!scope.empty() && seen.insert(scope).second) scopes.emplace_back(scope);
    at += scope.size() + 1;
  }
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

std::optional<IssuerMetadata> read_issuer_metadata(const Json& document, std::string_view issuer) {
  const auto text = [&](std::string_view key) { return std::string(document[key].string_or("")); };
  IssuerMetadata metadata{.issuer = text("issuer"),
                          .authorization_endpoint = text("authorization_endpoint"),
                          .token_endpoint = text("token_endpoint"),
                          .registration_endpoint = text("registration_endpoint"),
                          .scopes = words_in(document["scopes_supported"]),
                          .auth_methods = words_in(document["token_endpoint_auth_methods_supported"]),
                          .pkce = has_word(words_in(document["code_challenge_methods_supported"]), "S256"),
                          .metadata_documents = document["client_id_metadata_document_supported"] == true,
                          .names_itself = document["authorization_response_iss_parameter_supported"] == true};
  if (metadata.token_endpoint.empty()) return std::nullopt;
  if (metadata.issuer != issuer)
    throw AuthorizationError(
        concat("the metadata of ", in_quotes(issuer), " names another issuer, ", in_quotes(metadata.issuer)));
  return metadata;
}

IssuerMetadata default_issuer_metadata(const Url& server) {
  return {.issuer = server.origin,
          .authorization_endpoint = server.origin + "/authorize",
          .token_endpoint = server.origin + "/token",
          .registration_endpoint = server.origin + "/register",
          .pkce = true};
}

std::string read_authorization_code(std::string_view url, std::string_view state, const IssuerMetadata& issuer) {
  Form fields = query_fields(url);
  if (fields["state"] != state) throw AuthorizationError("the browser came back from another login: `state` differs");
  if (fields.contains("iss") ? fields["iss"] != issuer.issuer : issuer.names_itself)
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
