#include "transports/oauth/token_endpoint.hpp"

#include <algorithm>
#include <charconv>

#include "client/base/percent.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/content.hpp"

namespace parley::internal {
namespace {

// Room for clocks that differ, and well under the hour that Okta allows.
constexpr std::int64_t assertion_seconds = 300;
// So that a token does not expire on its way to the server.
constexpr std::int64_t renewal_lead_seconds = 60;

std::string auth_method_of(const OAuthClient& client, const Words& supported) {
  if (!client.private_key.empty()) return "private_key_jwt";
  if (client.secret.empty()) return "none";
  for (const char* method : {"client_secret_basic", "client_secret_post", "none"})
    if (has_word(supported, method)) return method;
  return "client_secret_basic";
}

// https://www.rfc-editor.org/rfc/rfc6749#section-2.3.1
std::string basic_credentials(std::string_view id, std::string_view secret) {
  return concat(percent_encoded(id), ":", percent_encoded(secret));
}

void authenticate(const ClientIdentity& identity, std::string_view audience, Form& form, Headers& headers) {
  const OAuthClient& client = identity.client;
  if (identity.auth_method == "client_secret_basic") {
    headers.push_back({"Authorization", "Basic " + encode_base64(basic_credentials(client.id, client.secret))});
    return;
  }
  form["client_id"] = client.id;
  if (identity.auth_method == "client_secret_post") form["client_secret"] = client.secret;
  if (identity.auth_method != "private_key_jwt") return;
  Json header = {{"typ", "JWT"}};
  if (!client.key_id.empty()) header.set("kid", client.key_id);
  const Json claims = {
      {"iss", client.id}, {"sub", client.id}, {"aud", audience}, {"exp", unix_time() + assertion_seconds}};
  form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  form["client_assertion"] = SigningKey::from_pem(client.private_key).sign(header, claims);
}

/// Okta has `errorCode` and `errorSummary` where OAuth has `error` and `error_description`.
std::string_view error_code_in(const Json& response) {
  return response["error"].string_or(response["errorCode"].string_or(""));
}

AuthorizationError endpoint_error(const Url& url, std::string_view asked, const Fetched& fetched) {
  std::string message =
      concat(in_quotes(url.name()), " gave no ", asked, ": HTTP ", std::to_string(fetched.head.status));
  const std::string_view code = error_code_in(fetched.json);
  if (!code.empty()) message += ", " + in_quotes(code);
  // Room for Entra's reason, which comes before a long trace.
  constexpr std::size_t longest_reason = 300;
  for (const char* key : {"error_description", "errorSummary", "message"})
    if (const std::string_view reason = fetched.json[key].string_or(""); !reason.empty())
      message += ", " + Json(excerpt(reason, longest_reason)).dump();
  return AuthorizationError(message, {{"error", code}, {"httpStatus", fetched.head.status}});
}

bool on_origin_of(const IssuerMetadata& issuer, const Url& url) {
  const std::optional<Url> own = Url::parse(issuer.issuer);
  return own && own->origin == url.origin;
}

/// Posts a form in the client's name. It tries again with a DPoP nonce, or another audience, if that is what it takes.
Async<Fetched> post_as_client(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                              const Url& url, Form form, std::optional<SigningKey> dpop_key) {
  std::string nonce;
  std::string audience = issuer.issuer;
  for (;;) {
    Headers headers;
    headers.push_back({"Content-Type", "application/x-www-form-urlencoded"});
    authenticate(identity, audience, form, headers);
    if (dpop_key) headers.push_back({"DPoP", dpop_key->dpop_proof("POST", url.name(), nonce, "")});
    for (const char* name :
         {"code", "code_verifier", "refresh_token", "assertion", "client_assertion", "subject_token"})
      fetcher.secrets().add(form[name]);
    const std::string body = encode_form(form);
    const Fetched fetched = co_await fetcher.post(url, headers, body);

    const std::string_view code = error_code_in(fetched.json);
    if (code == "use_dpop_nonce" && nonce.empty() && !fetched.head.dpop_nonce.empty()) {
      nonce = fetched.head.dpop_nonce;
    } else if (code == "invalid_client" && identity.auth_method == "private_key_jwt" && audience != url.name() &&
               on_origin_of(issuer, url)) {
      // Okta wants the endpoint. For one on another origin, the issuer could use the assertion there.
      audience = url.name();
    } else {
      co_return fetched;
    }
  }
}

/// Zero if it is unknown. Some servers send a string.
std::int64_t token_lifetime(const Json& expires_in) {
  std::int32_t seconds = 0;
  const std::string text = expires_in.is_string() ? std::string(expires_in.as_string()) : expires_in.dump();
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return seconds;
}

}  // namespace

ClientIdentity identity_for(const Credentials& credentials, const OAuthClient& given, const IssuerMetadata& issuer) {
  const bool is_given = credentials.client_id.empty() || credentials.client_id == given.id;
  OAuthClient client = is_given ? given : OAuthClient{.id = credentials.client_id};
  // A key may stand in for the secret of a client that has a metadata document.
  if (given.id.empty() && credentials.redirect_uri.empty()) {
    client.private_key = given.private_key;
    client.key_id = given.key_id;
  }
  if (client.secret.empty()) client.secret = credentials.client_secret;
  const std::string& recorded = credentials.client_auth_method;
  const bool has_proof = !client.secret.empty() || !client.private_key.empty();
  // A registration says how the client is to use its secret.
  if (!credentials.client_secret.empty() && !recorded.empty()) return {client, recorded};
  if (!has_proof && credentials.redirect_uri.empty() && !recorded.empty() && recorded != "none")
    throw AuthorizationError(concat("the stored tokens belong to the client ", in_quotes(client.id),
                                    ", which needs its secret or key: set `OAuthOptions::client`, or give "
                                    "`--client-id` and PARLEY_CLIENT_SECRET"),
                             {{"error", "client_secret_required"}});
  return {client, auth_method_of(client, issuer.auth_methods)};
}

void add_secrets(const Secrets& secrets, const Credentials& credentials) {
  secrets.add(credentials.access_token);
  secrets.add(credentials.refresh_token);
  secrets.add(credentials.dpop_key);
  if (secrets.add(credentials.client_secret))
    secrets.add(basic_credentials(credentials.client_id, credentials.client_secret));
}

Async<Json> request_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                          Form form, std::optional<SigningKey> dpop_key) {
  const Url url = co_await fetcher.admit(issuer.token_endpoint);
  const Fetched fetched = co_await post_as_client(fetcher, issuer, identity, url, form, dpop_key);
  for (const char* name : {"access_token", "refresh_token", "id_token"})
    fetcher.secrets().add(fetched.json[name].string_or(""));
  // Slack and GitHub send errors with status 200.
  if (!error_code_in(fetched.json).empty() || !fetched.head.ok() || fetched.json["access_token"].string_or("").empty())
    throw endpoint_error(url, "token", fetched);
  co_return fetched.json;
}

Async<> revoke_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                     std::string token, std::string kind) {
  const Url url = co_await fetcher.admit(issuer.revocation_endpoint);
  Form form;
  form["token"] = token;
  form["token_type_hint"] = kind;
  const Fetched fetched = co_await post_as_client(fetcher, issuer, identity, url, form, std::nullopt);
  if (!error_code_in(fetched.json).empty() || !fetched.head.ok()) throw endpoint_error(url, "revocation", fetched);
}

void take_tokens(const Json& response, std::int64_t now, Credentials& credentials) {
  credentials.access_token = response["access_token"].string_or("");
  credentials.dpop_bound = !credentials.dpop_key.empty() && lower_case(response["token_type"].string_or("")) == "dpop";
  if (const std::string_view token = response["refresh_token"].string_or(""); !token.empty())
    credentials.refresh_token = token;
  if (response["scope"].is_string()) credentials.scope = response["scope"].as_string();
  // Slack and GitHub put commas between scopes.
  if (credentials.requested_scope.find(',') == std::string::npos) std::ranges::replace(credentials.scope, ',', ' ');
  const std::int64_t lifetime = token_lifetime(response["expires_in"]);
  credentials.renew_at.reset();
  if (lifetime > 0) credentials.renew_at = now + lifetime - std::min(renewal_lead_seconds, lifetime / 2);
}

Async<Credentials> register_client(const Fetcher& fetcher, const IssuerMetadata& issuer, std::string name,
                                   std::string redirect_uri, std::string scope) {
  const Url url = co_await fetcher.admit(issuer.registration_endpoint);
  const std::optional<Url> redirect = Url::parse(redirect_uri);
  std::string method = "none";
  if (!issuer.auth_methods.empty() && !has_word(issuer.auth_methods, method))
    method = has_word(issuer.auth_methods, "client_secret_basic") ? "client_secret_basic" : "client_secret_post";
  Json request = {{"client_name", name},
                  {"application_type", redirect && !redirect->loopback() ? "web" : "native"},
                  {"redirect_uris", Json::array({redirect_uri})},
                  {"grant_types", Json::array({"authorization_code", "refresh_token"})},
                  {"response_types", Json::array({"code"})},
                  {"token_endpoint_auth_method", method}};
  if (!scope.empty()) request.set("scope", scope);

  Headers headers;
  headers.push_back({"Content-Type", "application/json"});
  const std::string body = request.dump();
  const Fetched fetched = co_await fetcher.post(url, headers, body);
  const auto text = [&](std::string_view key) { return std::string(fetched.json[key].string_or("")); };
  if (!fetched.head.ok() || text("client_id").empty()) throw endpoint_error(url, "client registration", fetched);
  co_return Credentials{.client_id = text("client_id"),
                        .client_secret = text("client_secret"),
                        .client_auth_method = text("token_endpoint_auth_method"),
                        .redirect_uri = redirect_uri};
}

}  // namespace parley::internal
