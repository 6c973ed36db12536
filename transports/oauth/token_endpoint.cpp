#include "transports/oauth/token_endpoint.hpp"

#include <algorithm>
#include <charconv>

#include "client/base/text.hpp"
#include "parley/content.hpp"

namespace parley::internal {
namespace {

constexpr std::int64_t assertion_seconds = 300;
constexpr std::int64_t renewal_lead_seconds = 60;

std::string auth_method_of(const ClientIdentity& identity, const Words& supported) {
  if (!identity.client.private_key.empty()) return "private_key_jwt";
  if (identity.client.secret.empty()) return "none";
  if (!identity.auth_method.empty()) return identity.auth_method;
  for (const char* method : {"client_secret_basic", "client_secret_post", "none"})
    if (has_word(supported, method)) return method;
  return "client_secret_basic";
}

void authenticate(const ClientIdentity& identity, const IssuerMetadata& issuer, Form& form, Headers& headers) {
  const OAuthClient& client = identity.client;
  const std::string method = auth_method_of(identity, issuer.auth_methods);
  if (method == "client_secret_basic") {
    const std::string pair = concat(percent_encode(client.id), ":", percent_encode(client.secret));
    return headers.push_back({"Authorization", "Basic " + encode_base64(pair)});
  }
  form["client_id"] = client.id;
  if (method == "client_secret_post") form["client_secret"] = client.secret;
  if (method != "private_key_jwt") return;
  Json header = {{"typ", "JWT"}};
  if (!client.key_id.empty()) header.set("kid", client.key_id);
  form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  form["client_assertion"] = SigningKey::from_pem(client.private_key)
                                 .sign(header, {{"iss", client.id},
                                                {"sub", client.id},
                                                {"aud", issuer.issuer},
                                                {"exp", unix_time() + assertion_seconds}});
}

AuthorizationError endpoint_error(const Url& url, std::string_view asked, const Fetched& fetched,
                                  const Words& secrets) {
  const auto field = [&](std::string_view key) {
    std::string text(fetched.json[key].string_or(""));
    for (const std::string& secret : secrets) redact(text, secret);
    return text;
  };
  std::string message =
      concat(in_quotes(url.name()), " gave no ", asked, ": HTTP ", std::to_string(fetched.head.status));
  for (const std::string& words : {field("error"), field("error_description")})
    if (!words.empty()) message += ", " + in_quotes(words);
  return AuthorizationError(message, {{"error", field("error")}, {"httpStatus", fetched.head.status}});
}

/// Zero if it is unknown. Some servers send a string.
std::int64_t token_lifetime(const Json& expires_in) {
  std::int32_t seconds = 0;
  const std::string text = expires_in.is_string() ? std::string(expires_in.as_string()) : expires_in.dump();
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return seconds;
}

}  // namespace

Async<Json> request_token(const Fetcher& fetcher, const IssuerMetadata& issuer, const ClientIdentity& identity,
                          Form form, std::optional<SigningKey> dpop_key) {
  const Url url = co_await fetcher.admit(issuer.token_endpoint);
  for (std::string nonce;;) {
    Headers headers;
    headers.push_back({"Content-Type", "application/x-www-form-urlencoded"});
    authenticate(identity, issuer, form, headers);
    if (dpop_key) headers.push_back({"DPoP", dpop_key->dpop_proof("POST", url.name(), nonce, "")});
    const std::string body = encode_form(form);
    const Fetched fetched = co_await fetcher.post(url, headers, body);

    const std::string_view error = fetched.json["error"].string_or("");
    if (error.empty() && fetched.head.ok() && !fetched.json["access_token"].string_or("").empty())
      co_return fetched.json;
    if (error != "use_dpop_nonce" || !nonce.empty() || fetched.head.dpop_nonce.empty())
      throw endpoint_error(url, "token", fetched,
                           {identity.client.secret, form["code"], form["code_verifier"], form["refresh_token"],
                            form["assertion"], form["client_assertion"], form["subject_token"]});
    nonce = fetched.head.dpop_nonce;
  }
}

void take_tokens(const Json& response, std::int64_t now, Credentials& credentials) {
  credentials.access_token = response["access_token"].string_or("");
  credentials.dpop_bound = !credentials.dpop_key.empty() && lower_case(response["token_type"].string_or("")) == "dpop";
  if (const std::string_view token = response["refresh_token"].string_or(""); !token.empty())
    credentials.refresh_token = token;
  if (response["scope"].is_string()) credentials.scope = response["scope"].as_string();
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
  if (!fetched.head.ok() || text("client_id").empty()) throw endpoint_error(url, "client registration", fetched, {});
  co_return Credentials{.client_id = text("client_id"),
                        .client_secret = text("client_secret"),
                        .client_auth_method = text("token_endpoint_auth_method"),
                        .redirect_uri = redirect_uri};
}

}  // namespace parley::internal
