#include "transports/oauth/grants.hpp"

#include "client/base/text.hpp"
#include "client/runtime/outside.hpp"

namespace parley::internal {

Async<Credentials> Grants::redeem(Credentials credentials, Form form) const {
  add_secrets(server_.secrets, credentials);
  const ClientIdentity identity = identity_for(credentials, options_.client, found_.issuer);
  std::optional<SigningKey> dpop_key;
  if (!credentials.dpop_key.empty()) dpop_key = SigningKey::from_pem(credentials.dpop_key);
  form["resource"] = found_.resource.resource;
  const std::int64_t asked_at = unix_time();
  const Json response = co_await request_token(fetcher_, found_.issuer, identity, form, dpop_key);
  credentials.client_id = identity.client.id;
  credentials.client_auth_method = identity.auth_method;
  take_tokens(response, asked_at, credentials);
  co_return credentials;
}

Async<Credentials> Grants::refresh(Credentials credentials) const {
  Form form;
  form["grant_type"] = "refresh_token";
  form["refresh_token"] = credentials.refresh_token;
  const std::string scope = credentials.requested_scope.empty() ? credentials.scope : credentials.requested_scope;
  // The scope is optional (https://www.rfc-editor.org/rfc/rfc6749#section-6), and some issuers refuse it. Entra needs
  // it, also from behind a proxy that hides what it is.
  if (!found_.issuer.entra) {
    try {
      co_return co_await redeem(credentials, form);
    } catch (const AuthorizationError& error) {
      if (scope.empty() || (error.code() != "invalid_request" && error.code() != "invalid_scope")) throw;
    }
  }
  form["scope"] = scope;
  co_return co_await redeem(credentials, form);
}

Async<Credentials> Grants::unattended(Credentials wanted, std::stop_token stop) const {
  Form form;
  form["scope"] = wanted.scope;
  form["grant_type"] = "urn:ietf:params:oauth:grant-type:jwt-bearer";
  std::string assertion;
  if (const auto* workload = std::get_if<JwtBearer>(&options_.grant)) {
    auto asking = outside(
        fetcher_.loop(), [ask = workload->assertion, issuer = found_.issuer.issuer] { return ask(issuer); }, stop);
    assertion = co_await asking;
  } else if (const auto* enterprise = std::get_if<EnterpriseManaged>(&options_.grant)) {
    assertion = co_await identity_assertion(*enterprise, wanted.scope, stop);
  } else {
    form["grant_type"] = "client_credentials";
  }
  form["assertion"] = trim_space(assertion);
  co_return co_await redeem(wanted, form);
}

Async<std::string> Grants::identity_assertion(const EnterpriseManaged& grant, std::string scope,
                                              std::stop_token stop) const {
  const std::string id_token = co_await outside(fetcher_.loop(), grant.id_token, stop);
  Form form;
  form["grant_type"] = "urn:ietf:params:oauth:grant-type:token-exchange";
  form["requested_token_type"] = "urn:ietf:params:oauth:token-type:id-jag";
  form["subject_token_type"] = "urn:ietf:params:oauth:token-type:id_token";
  form["subject_token"] = trim_space(id_token);
  form["audience"] = found_.issuer.issuer;
  form["resource"] = found_.resource.resource;
  form["scope"] = scope;
  // The application chose this URL, so it may be anywhere.
  const Fetcher anywhere(fetcher_.loop(), server_, Zone::this_machine);
  const IssuerMetadata provider{.issuer = grant.client.issuer.empty() ? grant.token_endpoint : grant.client.issuer,
                                .token_endpoint = grant.token_endpoint};
  const ClientIdentity identity = identity_for({}, grant.client, provider);
  const Json response = co_await request_token(anywhere, provider, identity, form, std::nullopt);
  co_return std::string(response["access_token"].as_string());
}

Async<Credentials> Grants::with_client(Credentials wanted, std::string redirect_uri) const {
  const IssuerMetadata& issuer = found_.issuer;
  Credentials chosen{.client_id = options_.client.id};
  if (chosen.client_id.empty() && issuer.metadata_documents) chosen.client_id = options_.client_metadata_url;
  // Many servers hold a client to the port that it registered.
  if (chosen.client_id.empty() && wanted.redirect_uri == redirect_uri) chosen = wanted;
  if (chosen.client_id.empty()) {
    if (issuer.registration_endpoint.empty())
      throw AuthorizationError(concat(in_quotes(issuer.issuer), " does not let clients register themselves. Register ",
                                      "one there, with the redirect URI ", redirect_uri, ", and give its client id."));
    chosen = co_await register_client(fetcher_, issuer, options_.client_name, redirect_uri, wanted.scope);
  }
  chosen.scope = wanted.scope;
  chosen.requested_scope = wanted.requested_scope;
  chosen.dpop_key = wanted.dpop_key;
  co_return chosen;
}

Async<std::string> Grants::visit(const Login& login, std::string url, std::stop_token stop) const {
  std::stop_source give_up;
  const std::stop_callback forward(stop, [&give_up] { give_up.request_stop(); });
  Timer timer(fetcher_.loop());
  timer.start(options_.login_timeout, [&give_up] { give_up.request_stop(); });
  auto visiting = outside(
      fetcher_.loop(), [login, url, token = give_up.get_token()] { return login.visit(url, token); },
      give_up.get_token());
  try {
    co_return co_await visiting;
  } catch (...) {
    if (timer.running()) throw;
    throw AuthorizationError(concat("nobody logged in within ", std::to_string(options_.login_timeout.count()), " ms"));
  }
}

Async<Credentials> Grants::log_in(Credentials wanted, std::stop_token stop, std::function<void(bool)> on_person) const {
  const IssuerMetadata& issuer = found_.issuer;
  if (!issuer.pkce)
    throw AuthorizationError(concat(in_quotes(issuer.issuer), " does not declare PKCE with S256, which MCP requires",
                                    options_.trusted_issuer.empty() ? how_to_trust(issuer.issuer) : ""));
  const Url page = co_await fetcher_.admit(issuer.authorization_endpoint);
  const Login login = co_await outside(fetcher_.loop(), options_.browser, stop);
  const Credentials credentials = co_await with_client(wanted, login.redirect_uri);

  const std::string verifier = random_text();
  Form query;
  query["response_type"] = "code";
  query["client_id"] = credentials.client_id;
  query["redirect_uri"] = login.redirect_uri;
  query["state"] = random_text();
  query["code_challenge"] = digest_text(verifier);
  query["code_challenge_method"] = "S256";
  query["resource"] = found_.resource.resource;
  query["scope"] = credentials.scope;
  // Google gives no refresh token without it. Others must ignore it: https://www.rfc-editor.org/rfc/rfc6749#section-3.1
  Form extra;
  extra["access_type"] = "offline";
  if (needs_consent_prompt(issuer, credentials.scope)) extra["prompt"] = "consent";
  for (const auto& own : query_fields("?" + page.query)) extra.erase(own.first);
  query.merge(extra);
  const std::string url = concat(page.name(), "?", page.query, page.query.empty() ? "" : "&", encode_form(query));
  on_person(true);
  const std::string came_back = co_await visit(login, url, stop);
  on_person(false);

  Form form;
  form["grant_type"] = "authorization_code";
  form["code"] = read_authorization_code(trim_space(came_back), query["state"], issuer);
  form["code_verifier"] = verifier;
  form["redirect_uri"] = login.redirect_uri;
  co_return co_await redeem(credentials, form);
}

}  // namespace parley::internal
