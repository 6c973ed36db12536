#include "tests/transports/oauth/mock_issuer.hpp"

namespace parley::test {

ProtectedServer::ProtectedServer(Script script, Era era)
    : script_(std::move(script)),
      issuer(era, [this](Visit& visit) { serve_issuer(visit); }),
      server(era, [this](Visit& visit) { serve_resource(visit); }) {}

OAuthOptions ProtectedServer::options() {
  const auto approve = [this](const std::string& url, const std::stop_token& /*stop*/) {
    internal::Form query = internal::query_fields(url);
    logins.add(query);
    const std::lock_guard lock(mutex_);
    const std::string code = "secret-code-" + std::to_string(++serial_);
    scopes_[code] = query["scope"];
    return query["redirect_uri"] + "?code=" + code + "&state=" + query["state"];
  };
  return {.browser = [approve] { return Login{"http://127.0.0.1/callback", approve}; }, .store = memory_token_store()};
}

Client ProtectedServer::connect(const OAuthOptions& oauth, ClientOptions client) const {
  return parley::connect(dial(server.url(), {.oauth = oauth}), std::move(client));
}

AuthorizationError ProtectedServer::refusal(const OAuthOptions& oauth) const {
  auto error = thrown<AuthorizationError>([&] { return connect(oauth); });
  CHECK_MESSAGE(!contains(error.to_json().dump(), "secret-"), std::string(error.what()));
  return error;
}

void ProtectedServer::expire_tokens() {
  const std::lock_guard lock(mutex_);
  std::erase_if(scopes_, [](const auto& entry) { return entry.first.starts_with("secret-access"); });
}

void ProtectedServer::grant(Visit& visit, const Json& changes) {
  internal::Form form = internal::query_fields("?" + visit.body);
  const std::lock_guard lock(mutex_);
  const std::string spent = form["code"] + form["refresh_token"];
  if (!spent.empty() && !scopes_.contains(spent))
    return visit.json(400, {{"error", "invalid_grant"}, {"error_description", spent + " is spent"}});
  const std::string scope = spent.empty() ? form["scope"] : scopes_[spent];
  const std::string serial = std::to_string(++serial_);
  Json tokens = {{"access_token", "secret-access-" + serial},
                 {"refresh_token", "secret-refresh-" + serial},
                 {"token_type", "Bearer"},
                 {"expires_in", 3600}};
  for (const auto& [name, value] : changes.members()) tokens.set(name, value);
  if (!tokens["refresh_token"].is_null()) scopes_.erase(spent);
  scopes_["secret-access-" + serial] = scopes_["secret-refresh-" + serial] = scope;
  visit.json(200, tokens);
}

std::vector<internal::Form> ProtectedServer::grants(std::string_view type) const {
  std::vector<internal::Form> forms;
  for (const HttpCall& call : issuer.calls())
    if (internal::Form form = internal::query_fields("?" + call.body); form["grant_type"] == type)
      forms.push_back(form);
  return forms;
}

void ProtectedServer::serve_issuer(Visit& visit) {
  if (script_) script_(visit);
  if (visit.answered()) return;
  if (visit.target == "/token") return grant(visit);
  if (visit.target == "/register") return visit.json(201, {{"client_id", "registered"}});
  if (visit.target == "/revoke") {
    revoked.add(internal::query_fields("?" + visit.body)["token"]);
    visit.reply(200);
    return;
  }
  if (!visit.target.starts_with("/.well-known/")) return visit.reply(404);
  const std::string origin = "http://" + visit.header("host");
  visit.json(200, {{"issuer", origin},
                   {"authorization_endpoint", origin + "/authorize?tenant=1"},
                   {"token_endpoint", origin + "/token"},
                   {"registration_endpoint", origin + "/register"},
                   {"revocation_endpoint", origin + "/revoke"},
                   {"code_challenge_methods_supported", Json::array({"S256"})}});
}

void ProtectedServer::serve_resource(Visit& visit) {
  if (script_) script_(visit);
  if (visit.answered()) return;
  const std::string origin = "http://" + visit.header("host");
  if (visit.target == "/metadata")
    return visit.json(200, {{"resource", origin + "/mcp"}, {"authorization_servers", Json::array({issuer.origin()})}});
  if (visit.target != "/mcp") return visit.reply(404);
  const std::string header = visit.header("authorization");
  const std::string challenge = "WWW-Authenticate: Bearer resource_metadata=\"" + origin + "/metadata\", ";
  const std::lock_guard lock(mutex_);
  const auto token = scopes_.find(header.substr(header.find(' ') + 1));
  if (token == scopes_.end()) return visit.reply(401, "no good: " + header, challenge + "scope=\"read\"\r\n");
  if (visit.message["params"]["name"] == "admin" && !contains(token->second, "write"))
    visit.reply(403, "", challenge + "error=\"insufficient_scope\", scope=\"write\"\r\n");
}

}  // namespace parley::test
