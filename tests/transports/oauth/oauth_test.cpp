#include <algorithm>
#include <atomic>

#include "tests/transports/oauth/mock_issuer.hpp"
#include "transports/oauth/discovery.hpp"

namespace parley::test {
namespace {

/// The error of an action, which must hold no secret.
std::string refusal_of(auto action) {
  const auto error = thrown<AuthorizationError>(action);
  CHECK_MESSAGE(!contains(error.to_json().dump(), "secret-"), std::string(error.what()));
  return error.what();
}

TEST_CASE("a 401 with no credentials says what is needed") {
  const ProtectedServer site;
  CHECK_CONTAINS(refusal_of([&] { return connect(dial(site.server.url())); }), "credentials");
  CHECK_CONTAINS(refusal_of([&] {
                   return connect(dial(site.server.url(), {.headers = {{"Authorization", "Bearer secret-fixed"}}}));
                 }),
                 "401");
  CHECK_CONTAINS(refusal_of([&] { return site.connect({}); }), "parley login --url " + site.server.url());
}

TEST_CASE("the token callback is asked once, and once more after a refusal") {
  std::atomic<int> valid = 1;
  const MockHttp server(Era::modern, [&](Visit& visit) {
    if (visit.header("authorization") != "Bearer secret-token-" + std::to_string(valid))
      visit.reply(401, visit.header("authorization"));
  });
  Events<TokenRequest> asked;
  const auto next_token = [&](const TokenRequest& request) {
    asked.add(request);
    return "secret-token-" + std::to_string(asked.size()) + "\n";
  };
  const auto client = connect(dial(server.url(), {.token = next_token}));
  valid = 2;
  std::vector<Call<void>> pings;
  while (pings.size() < 10) pings.push_back(client.ping_async({.bypass_cache = true}));
  for (auto& ping : pings) ping.get();
  REQUIRE(asked.size() == 2);
  CHECK((!asked.wait(1).refused && asked.wait(2).refused));
  valid = 0;
  CHECK_CONTAINS(refusal_of([&] { client.ping({.bypass_cache = true}); }), "401");
  CHECK(asked.size() == 3);

  const auto failing = [](const TokenRequest&) -> std::string { throw std::runtime_error("the vault is sealed"); };
  CHECK_CONTAINS(refusal_of([&] { return connect(dial(server.url(), {.token = failing})); }), "sealed");
  const auto broken = [](const TokenRequest&) { return "secret-a\r\nX: b"; };
  CHECK_CONTAINS(refusal_of([&] { return connect(dial(server.url(), {.token = broken})); }), "line break");
}

TEST_CASE("a refused probe leads to a login, whose token is stored, traced nowhere, and used again") {
  for (const Era era : {Era::modern, Era::legacy}) {
    ProtectedServer site({}, era);
    OAuthOptions oauth = site.options();
    Events<std::string> trace;
    const auto client = connect(dial(site.server.url(), {.headers = {{"X-Key", "own"}}, .oauth = oauth}),
                                {.on_trace = [&](Direction, std::string_view text) { trace.add(std::string(text)); }});
    CHECK(client.tools().call("echo").text() == "ok");
    CHECK(site.logins.wait().at("resource") == site.server.url());
    CHECK(site.logins.wait().at("tenant") + site.logins.wait().at("scope") == "1read");
    trace.wait(4);
    for (const std::string& line : trace.all()) CHECK(!contains(line, "secret-"));
    for (const HttpCall& call : site.issuer.calls()) {
      CHECK(call.header("user-agent").starts_with("parley/"));
      CHECK(call.header("x-key").empty());
    }
    oauth.browser = {};
    CHECK(site.connect(oauth).tools().call("echo").text() == "ok");
    CHECK(site.logins.size() == 1);
  }
}

TEST_CASE("clients that share a store, each with many calls, cause one refresh") {
  ProtectedServer site;
  const OAuthOptions oauth = site.options();
  std::vector<Client> clients;
  while (clients.size() < 4) clients.push_back(site.connect(oauth));
  site.expire_tokens();
  std::vector<Call<ToolResult>> calls;
  for (std::size_t count = 0; count < 40; ++count) calls.push_back(clients[count % 4].tools().call_async("echo"));
  for (auto& call : calls) CHECK(call.get().text() == "ok");
  CHECK(site.grants("refresh_token").size() == 1);
  CHECK(site.logins.size() == 1);
}

TEST_CASE("connections of one endpoint share each renewal, and the last to close lets go of the store") {
  ProtectedServer site;
  Events<bool> freed;
  {
    OAuthOptions oauth = site.options();
    oauth.store = {oauth.store.get(), [&freed, store = oauth.store](TokenStore* /*same*/) { freed.add(true); }};
    const Endpoint endpoint = dial(site.server.url(), {.oauth = oauth});
    std::vector<Call<Client>> connecting;
    while (connecting.size() < 6) connecting.push_back(connect_async(endpoint));
    std::vector<Client> clients;
    clients.reserve(connecting.size());
    for (auto& call : connecting) clients.push_back(call.get());
    for (std::size_t round = 1; round <= 5; ++round) {
      site.expire_tokens();
      std::vector<Call<ToolResult>> calls;
      for (std::size_t count = 0; count < 24; ++count) calls.push_back(clients[count % 6].tools().call_async("echo"));
      for (auto& call : calls) CHECK(call.get().text() == "ok");
      CHECK(site.grants("refresh_token").size() == round);
    }
    CHECK(site.logins.size() == 1);
  }
  freed.wait();
}

TEST_CASE("a refresh that brings no refresh token keeps the old one") {
  ProtectedServer site([&](Visit& visit) {
    if (contains(visit.body, "grant_type=refresh_token")) site.grant(visit, {{"refresh_token", nullptr}});
  });
  const auto client = site.connect(site.options());
  for (int round = 0; round < 2; ++round) {
    site.expire_tokens();
    client.tools().call("echo");
  }
  REQUIRE(site.grants("refresh_token").size() == 2);
  CHECK(site.grants("refresh_token")[0] == site.grants("refresh_token")[1]);
}

TEST_CASE("a token that is about to expire is refreshed before it is used") {
  ProtectedServer site;
  const OAuthOptions oauth = site.options();
  site.connect(oauth);
  Credentials stored = *oauth.store->load(site.key());
  stored.renew_at = 1;
  oauth.store->save(site.key(), stored);
  const std::size_t before = site.server.calls().size();
  site.connect(oauth);
  CHECK(site.grants("refresh_token").size() == 1);
  for (std::size_t at = before; at < site.server.calls().size(); ++at)
    CHECK(!contains(site.server.calls()[at].header("authorization"), stored.access_token));
}

TEST_CASE("a dead refresh token leads to a login, but an outage keeps it") {
  std::atomic<int> status = 503;
  ProtectedServer site([&](Visit& visit) {
    if (contains(visit.body, "grant_type=refresh_token")) visit.json(status, {{"error", "invalid_grant"}});
  });
  const OAuthOptions oauth = site.options();
  const auto client = site.connect(oauth);
  site.expire_tokens();
  CHECK_CONTAINS(refusal_of([&] { return client.tools().call("echo"); }), "503");
  CHECK(!oauth.store->load(site.key())->refresh_token.empty());
  status = 400;
  client.tools().call("echo");
  CHECK(site.logins.size() == 2);
}

TEST_CASE("a registration is used again, until a login with it fails") {
  ProtectedServer site([&](Visit& visit) {
    if (contains(visit.body, "grant_type=refresh_token")) return visit.json(400, {{"error", "invalid_grant"}});
    if (visit.target == "/token" && site.logins.size() == 2) visit.json(401, {{"error", "invalid_client"}});
  });
  const auto registrations = [&] { return std::ranges::count(site.issuer.calls(), "/register", &HttpCall::target); };
  const auto client = site.connect(site.options());
  site.expire_tokens();
  CHECK_CONTAINS(refusal_of([&] { return client.tools().call("echo"); }), "invalid_client");
  CHECK(registrations() == 1);
  client.tools().call("echo");
  CHECK(registrations() == 2);
}

TEST_CASE("stepping up asks for the old scopes and the new") {
  ProtectedServer site;
  CHECK(site.connect(site.options()).tools().call("admin").text() == "ok");
  CHECK(site.logins.wait(2).at("scope") == "read write");
  CHECK(site.logins.size() == 2);
}

TEST_CASE("the resource is sent as the metadata spells it") {
  for (const std::string ending : {"", "/", "/mcp/"}) {
    ProtectedServer site([&](Visit& visit) {
      if (visit.target == "/metadata")
        visit.json(200, {{"resource", site.server.origin() + ending},
                         {"authorization_servers", Json::array({site.issuer.origin()})}});
    });
    site.connect(site.options());
    CHECK(site.logins.wait().at("resource") == site.server.origin() + ending);
    CHECK(site.grants("authorization_code").at(0).at("resource") == site.server.origin() + ending);
  }
}

TEST_CASE("a metadata URL that answers HTML or 502 is passed over") {
  for (const int status : {200, 502}) {
    ProtectedServer site([&](Visit& visit) {
      if (visit.target == "/.well-known/oauth-authorization-server") visit.reply(status, "<html>");
    });
    CHECK(site.connect(site.options()).tools().call("echo").text() == "ok");
  }
}

TEST_CASE("a token error is an error even with status 200, and its secrets are hidden") {
  ProtectedServer site([](Visit& visit) {
    if (visit.target == "/token")
      visit.json(200, {{"error", "bad_verification_code"}, {"error_description", visit.body}});
  });
  CHECK_CONTAINS(refusal_of([&] { return site.connect(site.options()); }), "bad_verification_code");
}

TEST_CASE("a 401 that outlasts the login is final") {
  ProtectedServer site([&](Visit& visit) {
    if (visit.target == "/token") site.grant(visit, {{"access_token", "secret-worthless"}});
  });
  CHECK_CONTAINS(refusal_of([&] { return site.connect(site.options()); }), "401");
  CHECK(site.logins.size() == 1);
}

TEST_CASE("an issuer with no PKCE, or with an endpoint that is not HTTPS, is refused before any login") {
  for (const std::string fault : {"PKCE", "HTTPS"}) {
    ProtectedServer site([&](Visit& visit) {
      if (!visit.target.starts_with("/.well-known/")) return;
      visit.json(200, {{"issuer", site.issuer.origin()},
                       {"authorization_endpoint", "file:///login"},
                       {"token_endpoint", site.issuer.origin() + "/token"},
                       {"code_challenge_methods_supported", Json::array({fault == "PKCE" ? "plain" : "S256"})}});
    });
    CHECK_CONTAINS(refusal_of([&] { return site.connect(site.options()); }), fault);
    CHECK(site.logins.size() == 0);
  }
}

TEST_CASE("a client's secret goes only to its own issuer") {
  ProtectedServer site;
  OAuthOptions oauth{.grant = ClientCredentials(), .client = {.id = "ci", .secret = "secret-of-ci"}};
  oauth.client.issuer = site.server.origin() + "/another";
  CHECK_CONTAINS(refusal_of([&] { return site.connect(oauth); }), "/another");
  CHECK(site.issuer.calls().empty());
  oauth.client.issuer = site.issuer.origin();
  site.connect(oauth);
  CHECK(site.issuer.calls("POST").at(0).header("authorization") == "Basic " + encode_base64("ci:secret-of-ci"));
}

TEST_CASE("an eager client logs in although the server would let it connect") {
  ProtectedServer site([](Visit& visit) {
    if (visit.what() == "server/discover")
      visit.result({{"supportedVersions", Json::array({"2026-07-28"})}, {"capabilities", {}}});
  });
  OAuthOptions oauth = site.options();
  site.connect(oauth);
  CHECK(site.logins.size() == 0);
  oauth.eager = true;
  site.connect(oauth);
  CHECK(site.logins.size() == 1);
}

TEST_CASE("a login has its own clock, and is stopped when nobody waits") {
  ProtectedServer site;
  Events<std::string> events;
  const auto wait_for_stop = [&](const std::string& /*url*/, const std::stop_token& stop) {
    Events<bool> stopped;
    const std::stop_callback on_stop(stop, [&] { stopped.add(true); });
    events.add("waiting");
    stopped.wait();
    events.add("stopped");
    return std::string();
  };
  OAuthOptions oauth{.browser = [&] { return Login{"http://127.0.0.1/callback", wait_for_stop}; }};
  const auto call = connect_async(dial(site.server.url(), {.oauth = oauth}));
  events.wait();
  call.cancel();
  CHECK(events.wait(2) == "stopped");

  oauth.login_timeout = std::chrono::milliseconds(1200);
  CHECK_CONTAINS(refusal_of([&] { return site.connect(oauth, {.connect_timeout = std::chrono::seconds(1)}); }),
                 "nobody logged in");
  events.wait(4);
}

/// What a coroutine on the loop throws.
std::string error_on_loop(internal::Loop& loop, const std::function<internal::Async<internal::Fetched>()>& begin) {
  Events<std::string> errors;
  internal::Async<internal::Fetched> work;
  loop.post([&] {
    work = begin();
    work.start([&] {
      std::string message;
      try {
        std::exchange(work, {}).result();
      } catch (const AuthorizationError& error) {
        message = error.what();
      }
      errors.add(message);
    });
  });
  return errors.wait();
}

TEST_CASE("a server that is farther away cannot steer requests to this machine") {
  const MockHttp target(Era::modern);
  const internal::Url url = *internal::Url::parse(target.url());
  const internal::Remote server{.url = url};
  const Headers none;
  const auto loop = internal::Loop::create();
  for (const auto zone : {internal::Zone::internet, internal::Zone::private_network}) {
    const internal::Fetcher fetcher(*loop, server, zone);
    CHECK_CONTAINS(error_on_loop(*loop, [&] { return fetcher.get(target.url()); }), "allow_private_addresses");
    // As if the name had changed its address after it was admitted.
    CHECK_CONTAINS(error_on_loop(*loop, [&] { return fetcher.post(url, none, "{}"); }), "private or on this machine");
  }
  CHECK(target.calls().empty());
  const internal::Fetcher local(*loop, server, internal::Zone::this_machine);
  CHECK(error_on_loop(*loop, [&] { return local.get(target.url()); }).empty());
  CHECK(target.calls().size() == 1);
}

}  // namespace
}  // namespace parley::test
