// Mocks of how the big providers differ from the specifications. docs/authorization.md says what to set for each.
#include <atomic>

#include "tests/transports/oauth/mock_issuer.hpp"
#include "transports/oauth/metadata.hpp"

namespace parley::test {
namespace {

/// In the texts, `@` stands for the mock issuer's origin.
struct Provider {
  std::string name;
  std::string listed = "@";  ///< By the MCP server.
  std::string named = "@";   ///< By its own metadata.
  std::string iss{};         ///< In its redirect.
  bool declares_pkce = true;
  bool needs_trust = false;
  Json metadata{};              ///< Further members.
  std::string refresh_needs{};  ///< A parameter of the login, without which there is no refresh token.
  std::string refuses{};        ///< A parameter of the login that it cannot take.
  bool refresh_needs_scope = false;
  Json tokens{};  ///< Changes to a token response.
  int dead_status = 400;
  Json dead_token = {{"error", "invalid_grant"}, {"error_description", "the reason"}};
};

std::vector<Provider> providers() {
  const Json offline = {{"scopes_supported", Json::array({"openid", "offline_access"})}};
  return {
      // https://developers.google.com/identity/protocols/OAuth2WebServer
      {.name = "Google",
       .listed = "@/",
       .refresh_needs = "access_type",
       .tokens = {{"scope", "https://www.googleapis.com/auth/read"}}},
      {.name = "JumpCloud", .named = "@/", .iss = "@/"},
      // https://github.com/slackapi/slack-skills-plugin/issues/7
      {.name = "Slack",
       .named = "https://slack.example",
       .needs_trust = true,
       .tokens = {{"ok", true}, {"token_type", "user"}, {"scope", "read,search"}},
       .dead_status = 200,
       .dead_token = {{"ok", false}, {"error", "the reason"}}},
      // https://github.com/atlassian/atlassian-mcp-server/issues/205
      {.name = "Atlassian", .listed = "@/tenant", .iss = "@", .needs_trust = true, .metadata = offline},
      // https://github.com/punkpeye/mcp-remote/pull/357
      {.name = "Entra",
       .listed = "@/organizations/v2.0",
       .named = "@/{tenantid}/v2.0",
       .iss = "@/72f988bf/v2.0",
       .declares_pkce = false,
       .needs_trust = true,
       .metadata = Json(offline).set("cloud_instance_name", "microsoftonline.com"),
       .refuses = "prompt",
       .refresh_needs_scope = true},
      {.name = "Entra behind a proxy", .refresh_needs_scope = true},
      {.name = "Cognito", .listed = "@/pool", .named = "@/pool", .declares_pkce = false, .needs_trust = true},
      {.name = "Okta", .metadata = offline, .dead_token = {{"errorCode", "E0000011"}, {"errorSummary", "the reason"}}},
      // https://openid.net/specs/openid-connect-core-1_0.html#OfflineAccess
      {.name = "OpenID Connect", .metadata = offline, .refresh_needs = "prompt"},
  };
}

class MockProvider {
 public:
  explicit MockProvider(Provider provider) : provider_(std::move(provider)) {}

  [[nodiscard]] std::string filled(const std::string& text) const {
    return text.starts_with('@') ? site.issuer.origin() + text.substr(1) : text;
  }

  OAuthOptions options() {
    OAuthOptions oauth = site.options();
    oauth.client.id = "app";
    oauth.scopes = {"read"};
    oauth.browser = [approving = oauth.browser, iss = filled(provider_.iss)] {
      Login login = approving();
      login.visit = [approve = login.visit, iss](const std::string& url, const std::stop_token& stop) {
        return approve(url, stop) + "&" + internal::encode_form({{"iss", iss}});
      };
      return login;
    };
    return oauth;
  }

  std::atomic<bool> refuses_refresh = false;

 private:
  void serve(Visit& visit) {
    if (visit.target == "/metadata") {
      visit.json(200,
                 {{"resource", site.server.url()}, {"authorization_servers", Json::array({filled(provider_.listed)})}});
    } else if (contains(visit.target, "/.well-known/o") && !contains(visit.target, "protected-resource")) {
      Json metadata = provider_.metadata;
      metadata.set("issuer", filled(provider_.named));
      metadata.set("authorization_endpoint", filled("@/authorize")).set("token_endpoint", filled("@/token"));
      if (provider_.declares_pkce) metadata.set("code_challenge_methods_supported", Json::array({"S256"}));
      visit.json(200, metadata);
    } else if (visit.target == "/token") {
      serve_token(visit);
    }
  }

  void serve_token(Visit& visit) {
    const internal::Form form = internal::query_fields("?" + visit.body);
    const internal::Form login = site.logins.all().back();
    const bool refresh = form.contains("refresh_token");
    if (refresh && refuses_refresh) {
      visit.json(provider_.dead_status, provider_.dead_token);
    } else if (login.contains(provider_.refuses) ||
               (refresh && form.contains("scope") != provider_.refresh_needs_scope)) {
      visit.json(400, {{"error", "invalid_request"}});
    } else {
      Json changes = provider_.tokens;
      if (!provider_.refresh_needs.empty() && !login.contains(provider_.refresh_needs))
        changes.set("refresh_token", nullptr);
      site.grant(visit, changes);
    }
  }

  const Provider provider_;

 public:
  ProtectedServer site{[this](Visit& visit) { serve(visit); }};
};

TEST_CASE("each provider can be logged in to, keeps the login, and has its reason shown") {
  for (const Provider& provider : providers()) {
    INFO(provider.name);
    MockProvider mock(provider);
    ProtectedServer& site = mock.site;
    OAuthOptions oauth = mock.options();
    if (provider.needs_trust) {
      CHECK_CONTAINS(site.refusal(oauth).what(),
                     "\"" + mock.filled(provider.listed) + "\" as `OAuthOptions::trusted_issuer`");
      oauth.trusted_issuer = "https://another.example";
      site.refusal(oauth);
      CHECK(site.logins.size() == 0);
      oauth.trusted_issuer = mock.filled(provider.listed);
    }
    site.connect(oauth);
    CHECK(site.logins.wait().at("code_challenge_method") == "S256");
    CHECK(internal::same_issuer(oauth.store->keys().at(0).issuer, mock.filled(provider.listed)));
    for (int round = 0; round < 2; ++round) {
      site.expire_tokens();
      CHECK(site.connect(oauth).tools().call("echo").text() == "ok");
    }
    CHECK(site.logins.size() == 1);

    site.expire_tokens();
    mock.refuses_refresh = true;
    OAuthOptions without_browser = oauth;
    without_browser.browser = {};
    CHECK_CONTAINS(site.refusal(without_browser).what(), "the reason");
    site.connect(oauth);
    CHECK(site.logins.size() == 2);
  }
}

TEST_CASE("Google is asked for consent, and a trusted issuer's redirect must still name it") {
  CHECK(internal::needs_consent_prompt({.issuer = "https://accounts.google.com"}, "email"));
  CHECK(!internal::needs_consent_prompt({.issuer = "https://as.example"}, "email"));
  const internal::IssuerMetadata entra{.issuer = "https://as.example/common",
                                       .other_name = "https://as.example/{tenantid}"};
  for (const std::string iss : {"", "https://as.example/a/b", "https://other.example/a"})
    CHECK_THROWS_AS(internal::read_authorization_code("?code=c&state=s&iss=" + iss, "s", entra), AuthorizationError);
}

}  // namespace
}  // namespace parley::test
