// A login is not lost, and a secret goes only where the user meant it.
#include <atomic>

#include "tests/support/paths.hpp"
#include "tests/transports/oauth/mock_issuer.hpp"

namespace parley::test {
namespace {

bool is_refresh(const Visit& visit) { return contains(visit.body, "grant_type=refresh_token"); }

/// A store whose disk can fill up.
struct FillingStore final : TokenStore {
  std::optional<Credentials> load(const TokenKey& key) override { return inner->load(key); }
  void save(const TokenKey& key, const Credentials& credentials) override {
    if (full) throw std::runtime_error("the disk is full");
    inner->save(key, credentials);
  }
  void erase(const TokenKey& key) override { inner->erase(key); }
  Lock lock(const TokenKey& key) override { return inner->lock(key); }

  std::shared_ptr<TokenStore> inner = memory_token_store();
  std::atomic<bool> full = false;
};

TEST_CASE("a search for the issuer ends with the last call that waits for it") {
  Events<std::string> steps;
  ProtectedServer site([&](Visit& visit) {
    if (visit.target != "/metadata") return;
    steps.add("asked");
    visit.hang();
    steps.add("closed");
  });
  const auto connecting = connect_async(dial(site.server.url(), {.oauth = site.options()}));
  steps.wait();
  connecting.cancel();
  CHECK(steps.wait(2) == "closed");
}

TEST_CASE("a stored token goes out with the first request, and the issuer is found only when it is needed") {
  ProtectedServer site;
  const OAuthOptions oauth = site.options();
  site.connect(oauth);
  const std::size_t asked = site.issuer.calls().size() + site.server.calls("GET").size();
  const std::size_t probes = site.server.calls("server/discover").size();
  const Client client = site.connect(oauth);
  CHECK(site.server.calls("server/discover").size() == probes + 1);
  CHECK(site.issuer.calls().size() + site.server.calls("GET").size() == asked);
  site.expire_tokens();
  CHECK(client.tools().call("echo").text() == "ok");
  CHECK(site.grants("refresh_token").size() == 1);
  CHECK(site.logins.size() == 1);
}

TEST_CASE("a stored token goes unasked to no other server, client or issuer than its own") {
  const MockHttp open(Era::modern);
  const Credentials stored{.access_token = "secret-token", .client_id = "app", .server = open.url()};
  const auto first_header = [&](const std::string& url, const OAuthClient& client) {
    const OAuthOptions oauth{.store = memory_token_store(), .client = client};
    oauth.store->save({"https://issuer.example", open.origin()}, stored);
    connect(dial(url, {.oauth = oauth}));
    return open.calls().back().header("authorization");
  };
  CHECK(first_header(open.url(), {}) == "Bearer secret-token");
  CHECK(first_header(open.origin() + "/other", {}).empty());
  CHECK(first_header(open.url(), {.id = "another"}).empty());
  CHECK(first_header(open.url(), {.id = "app", .issuer = "https://elsewhere.example"}).empty());
}

TEST_CASE("a damaged token file does not keep a client from a server that needs no token") {
  const TempFolder folder;
  write_file(folder / "tokens.json", "{");
  const MockHttp open(Era::modern);
  CHECK(connect(dial(open.url(), {.oauth = OAuthOptions{.store = file_token_store(folder / "tokens.json")}}))
            .connected());
}

TEST_CASE("nothing is spent on tokens that the store cannot keep") {
  ProtectedServer site;
  const auto store = std::make_shared<FillingStore>();
  OAuthOptions oauth = site.options();
  oauth.store = store;
  store->full = true;
  CHECK_CONTAINS(site.refusal(oauth).what(), "disk is full");
  CHECK(site.logins.size() == 0);
  store->full = false;
  site.connect(oauth);
  store->full = true;
  site.connect(oauth);
  site.expire_tokens();
  CHECK_CONTAINS(site.refusal(oauth).what(), "disk is full");
  CHECK(site.grants("refresh_token").empty());
}

TEST_CASE("a refreshed token that cannot be saved is used, refreshed again, and saved later") {
  const auto store = std::make_shared<FillingStore>();
  ProtectedServer site([&](Visit& visit) {
    if (is_refresh(visit)) store->full = true;
  });
  OAuthOptions oauth = site.options();
  oauth.store = store;
  const Client client = site.connect(oauth);
  const Credentials first = *store->load(site.key());
  for (int round = 0; round < 2; ++round) {
    site.expire_tokens();
    CHECK(client.tools().call("echo").text() == "ok");
  }
  CHECK(store->load(site.key()) == first);
  store->full = false;
  client.tools().call("echo");
  CHECK(store->load(site.key())->refresh_token != first.refresh_token);
  CHECK(site.grants("refresh_token").size() == 2);
  CHECK(site.logins.size() == 1);
}

TEST_CASE("a slow refresh holds up no other server of the file") {
  Events<bool> steps;
  ProtectedServer slow([&](Visit& visit) {
    if (!is_refresh(visit)) return;
    steps.add(true);
    steps.wait(2);
  });
  ProtectedServer quick;
  const TempFolder folder;
  OAuthOptions slow_options = slow.options();
  OAuthOptions quick_options = quick.options();
  slow_options.store = file_token_store(folder / "tokens.json");
  quick_options.store = file_token_store(folder / "tokens.json");
  const Client slow_client = slow.connect(slow_options);
  const Client quick_client = quick.connect(quick_options);
  slow.expire_tokens();
  quick.expire_tokens();
  auto waiting = slow_client.tools().call_async("echo");
  steps.wait();
  CHECK(quick_client.tools().call("echo").text() == "ok");
  CHECK(!waiting.ready());
  steps.add(true);
  CHECK(waiting.get().text() == "ok");
}

TEST_CASE("a token file of the first release opens, and keeps its entries when another is saved") {
  const TempFolder folder;
  write_file(folder / "tokens.json", read_file(source_path("tests/transports/oauth/release-0.1/tokens.json")));
  const auto store = file_token_store(folder / "tokens.json");
  const TokenKey key = store->keys().at(0);
  const Credentials old = *store->load(key);
  CHECK(!old.refresh_token.empty());
  CHECK(old.redirect_uri.starts_with("http://127.0.0.1:"));
  store->save({"i", "r"}, {.access_token = "a"});
  CHECK(store->load(key) == old);
}

TEST_CASE("a run without the client's secret leaves the refresh token alone") {
  for (const bool first_release : {false, true}) {
    ProtectedServer site([](Visit& visit) {
      if (visit.target == "/token" && visit.header("authorization").empty())
        visit.json(401, {{"error", "invalid_client"}});
    });
    OAuthOptions oauth = site.options();
    oauth.client = {.id = "app", .secret = "secret-of-app", .issuer = site.issuer.origin()};
    site.connect(oauth);
    Credentials stored = *oauth.store->load(site.key());
    CHECK(stored.client_secret.empty());
    if (first_release) stored.client_auth_method.clear();
    oauth.store->save(site.key(), stored);
    site.expire_tokens();
    CHECK_CONTAINS(site.refusal({.store = oauth.store}).what(), first_release ? "invalid_client" : "--client-id");
    CHECK(oauth.store->load(site.key()) == stored);
    site.connect(oauth);
    CHECK(site.logins.size() == 1);
  }
}

TEST_CASE("a service account neither uses nor replaces a person's login") {
  ProtectedServer site;
  const OAuthOptions person = site.options();
  site.connect(person);
  const auto stored = person.store->load(site.key());
  site.connect({.grant = JwtBearer{[](const std::string& /*issuer*/) { return "secret-jwt"; }},
                .store = person.store,
                .client = {.issuer = site.issuer.origin()}});
  CHECK(site.grants("urn:ietf:params:oauth:grant-type:jwt-bearer").size() == 1);
  CHECK(person.store->load(site.key()) == stored);
}

TEST_CASE("a login for a further scope asks, and one that fails keeps the old tokens") {
  ProtectedServer site;
  OAuthOptions oauth = site.options();
  oauth.eager = true;
  oauth.scopes = {"read"};
  site.connect(oauth);
  const auto stored = oauth.store->load(site.key());
  oauth.scopes = {"write"};
  OAuthOptions failing = oauth;
  failing.browser = []() -> Login { throw std::runtime_error("no display"); };
  CHECK_CONTAINS(site.refusal(failing).what(), "no display");
  CHECK(oauth.store->load(site.key()) == stored);
  site.connect(oauth);
  site.connect(oauth);
  REQUIRE(site.logins.size() == 2);
  CHECK(site.logins.wait(2).at("scope") == "read write");
}

TEST_CASE("a secret or an assertion goes to another origin only once that is confirmed") {
  const JwtBearer workload{[](const std::string& /*issuer*/) { return "secret-jwt"; }};
  for (const Grant& grant : {Grant(AuthorizationCode()), Grant(ClientCredentials()), Grant(workload)}) {
    ProtectedServer site;
    OAuthOptions oauth = site.options();
    oauth.grant = grant;
    oauth.client = {.id = "app", .secret = std::holds_alternative<JwtBearer>(grant) ? "" : "secret-of-app"};
    const AuthorizationError error = site.refusal(oauth);
    CHECK(error.code() == "issuer_not_confirmed");
    CHECK_CONTAINS(error.what(), ".issuer = \"" + site.issuer.origin() + "\"");
    oauth.confirm_issuer = [](const std::string& /*issuer*/, const std::string& /*server*/) { return false; };
    site.refusal(oauth);
    CHECK(site.issuer.calls("POST").empty());
    CHECK(site.logins.size() == 0);

    oauth.confirm_issuer = [&](const std::string& issuer, const std::string& server) {
      return issuer == site.issuer.origin() && server == site.server.url();
    };
    site.connect(oauth);
    if (oauth.client.secret.empty()) continue;
    oauth.confirm_issuer = {};
    site.expire_tokens();
    site.connect(oauth);
    CHECK(site.grants("refresh_token").size() == 1);
  }
}

TEST_CASE("a login without the secret confirms no issuer for it") {
  ProtectedServer site;
  OAuthOptions oauth = site.options();
  oauth.client.id = "app";
  site.connect(oauth);
  site.expire_tokens();
  oauth.client.secret = "secret-of-app";
  CHECK(site.refusal(oauth).code() == "issuer_not_confirmed");
}

TEST_CASE("all that a login obtains joins the endpoint's secrets") {
  ProtectedServer site([](Visit& visit) {
    if (visit.target == "/register") visit.json(201, {{"client_id", "new"}, {"client_secret", "secret-of-new"}});
  });
  const OAuthOptions oauth = site.options();
  const Endpoint first = dial(site.server.url(), {.oauth = oauth});
  const Endpoint later = dial(site.server.url(), {.oauth = oauth});
  connect(first);
  connect(later);
  const internal::Form form = site.grants("authorization_code").at(0);
  const Credentials stored = *oauth.store->load(site.key());
  for (const std::string& secret : {form.at("code"), form.at("code_verifier")})
    CHECK(first.secrets.redact(secret) == "[redacted]");
  for (const std::string& secret : {stored.access_token, stored.refresh_token, stored.client_secret})
    for (const Endpoint* endpoint : {&first, &later}) CHECK(endpoint->secrets.redact(secret) == "[redacted]");
}

TEST_CASE("logout deletes a server's tokens, and revokes them where it can") {
  ProtectedServer site;
  const OAuthOptions oauth = site.options();
  const TokenKey other{site.issuer.origin(), site.server.origin() + "/other"};
  oauth.store->save(other, {.access_token = "other"});
  site.connect(oauth);
  const std::string refresh_token = oauth.store->load(site.key())->refresh_token;
  CHECK(logout(site.server.url(), {.oauth = oauth}).revoked);
  CHECK(site.revoked.wait() == refresh_token);
  CHECK(!logout(site.server.url(), {.oauth = oauth}).had_tokens);

  site.connect(oauth);
  site.issuer.stop();
  const LogoutResult offline = logout(site.server.url(), {.oauth = oauth});
  CHECK((offline.had_tokens && !offline.revoked));
  CHECK_CONTAINS(offline.why_not_revoked, "could not reach");
  CHECK(oauth.store->keys() == std::vector{other});
  CHECK_THROWS_AS(logout(site.server.url(), {}), UsageError);
}

TEST_CASE("a refusal gives its status and scopes") {
  ProtectedServer site;
  OAuthOptions oauth = site.options();
  site.connect(oauth);
  const Client client = site.connect({.store = oauth.store});
  const auto error = thrown<AuthorizationError>([&] { return client.tools().call("admin"); });
  CHECK(error.http_status() == 403);
  CHECK(error.scopes() == std::vector<std::string>{"read", "write"});
  CHECK(error.code() == "login_required");
}

}  // namespace
}  // namespace parley::test
