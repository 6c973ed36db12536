// The whole flow, against an authorization server that is not ours: the oidc-provider package.
#include "parley/config.hpp"
#include "parley/hub.hpp"
#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

struct OidcSite {
  OidcSite() { url.pop_back(); }

  [[nodiscard]] Ended run(Words words) const {
    words.insert(words.begin(), {"--url", url});
    return run_parley(words);
  }
  void expire_tokens() const {
    REQUIRE(Process({program_path("cli-test-browser"), url.substr(0, url.rfind('/')) + "/expire"}).succeeds());
  }
  [[nodiscard]] std::filesystem::path token_file() const { return user.folder / "parley/tokens.json"; }

  Process server{{"node", source_path("tests/transports/oauth/oidc/server.mjs")}};
  std::string url = server.await("\n");
  FreshUser user;
  ScopedVariable secret{"PARLEY_CLIENT_SECRET", "secret-of-app"};
};

TEST_CASE("the command registers, logs in, widens its scope, refreshes and revokes") {
  OidcSite site;
  CHECK_CONTAINS(site.run({"login", "--scope", "read"}).out, "Logged in");
  CHECK(site.run({"call", "scope"}).out == "read\n");
  CHECK(site.run({"login", "--scope", "write"}).code == 0);
  site.expire_tokens();
  CHECK(site.run({"call", "scope"}).out == "read write\n");

  const std::string before = read_file(site.token_file());
  CHECK_CONTAINS(site.run({"logout"}).out, "deleted and revoked");
  CHECK_CONTAINS(site.run({"logout"}).out, "no tokens");
  write_file(site.token_file(), before);
  const Ended revoked = site.run({"tools"});
  CHECK(revoked.code == 7);
  CHECK_CONTAINS(revoked.err, "invalid_grant");
}

TEST_CASE("a registered client's issuer is named once, and its login outlasts a run without the secret") {
  OidcSite site;
  const Ended unnamed = site.run({"login", "--client-id", "app", "--json"});
  CHECK(unnamed.code == 7);
  const std::string issuer(Json::parse(unnamed.out)["issuer"].as_string());
  const std::string free_uri = loopback_browser()().redirect_uri;
  const std::string uri = "http://localhost" + free_uri.substr(free_uri.rfind(':'));
  CHECK(site.run({"login", "--client-id", "app", "--issuer", issuer, "--redirect-uri", uri}).code == 0);
  site.expire_tokens();
  CHECK_CONTAINS(site.run({"tools"}).err, "--client-id");
  CHECK(site.run({"call", "scope", "--client-id", "app"}).out == "read\n");
  CHECK_CONTAINS(site.run({"logout", "--client-id", "app"}).out, "deleted and revoked");
}

TEST_CASE("an application's loopback browser comes back to each entry's own redirect URI") {
  OidcSite site;
  const std::string free_uri = loopback_browser()().redirect_uri;
  const int port = std::stoi(free_uri.substr(free_uri.rfind(':') + 1));
  const Json client = {{"clientId", "app"}, {"clientSecret", "secret-of-app"}, {"callbackPort", port}};
  Events<std::string> pages;
  const auto show = [&](const std::string& page) {
    pages.add(page);
    open_in_browser(page);
  };
  const OAuthOptions oauth{.browser = loopback_browser({.open = show}),
                           .confirm_issuer = [](const std::string&, const std::string&) { return true; }};
  const Json file = {{"mcpServers", {{"it", {{"url", site.url}, {"oauth", client}}}}}};
  const Hub hub(parse_config(file.dump(), {.oauth = oauth}));
  hub.wait();
  CHECK(hub.tools().size() == 1);
  CHECK_CONTAINS(pages.wait(), "localhost%3A" + std::to_string(port) + "%2Fcallback");
}

}  // namespace
}  // namespace parley::test
