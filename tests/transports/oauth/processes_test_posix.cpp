// Logins that involve a named pipe, a shell or a fork.
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/transports/oauth/mock_issuer.hpp"

namespace parley::test {
namespace {

TEST_CASE("a program that gives up a call and exits during a refresh keeps the new token") {
  const TempFolder folder;
  const std::string pipe = folder / "pipe";
  REQUIRE(Process({"mkfifo", pipe}).succeeds());
  ProtectedServer site([&](Visit& visit) {
    if (!contains(visit.body, "grant_type=refresh_token") || site.grants("refresh_token").size() != 1) return;
    // The program cancels its call when this pipe closes, and closes it again as it leaves `main`.
    write_file(pipe, "");
    read_file(pipe);
  });
  OAuthOptions oauth = site.options();
  oauth.store = file_token_store(folder / "tokens.json");
  site.connect(oauth);
  const std::string spent = oauth.store->load(site.key())->refresh_token;
  site.expire_tokens();
  CHECK(Process({program_path("test-token-user"), site.server.url(), folder / "tokens.json", pipe}).succeeds());
  CHECK(oauth.store->load(site.key())->refresh_token != spent);
  site.connect(oauth);
  CHECK(site.logins.size() == 1);
}

TEST_CASE("a forked child is refused an endpoint that its parent has used, and can dial its own" *
          doctest::skip(sanitized)) {
  ProtectedServer site;
  const TempFolder folder;
  OAuthOptions oauth = site.options();
  oauth.store = file_token_store(folder / "tokens.json");
  site.connect(oauth);
  CHECK(Process({program_path("test-token-user"), site.server.url(), folder / "tokens.json", "fork"}).succeeds());
}

TEST_CASE("the browser gets the URL as one argument") {
  const TempFolder folder;
  write_file(folder / "my browser", "#!/bin/sh\nprintf %s \"$1\" >\"$0.pipe\"\n");
  permissions(folder / "my browser", std::filesystem::perms::owner_all);
  REQUIRE(Process({"mkfifo", folder / "my browser.pipe"}).succeeds());
  const std::string url = "http://127.0.0.1/?a=$(b)&c='d';";
  const ScopedVariable browser("BROWSER", folder / "my browser");
  REQUIRE(open_in_browser(url));
  CHECK(read_file(folder / "my browser.pipe") == url);
}

}  // namespace
}  // namespace parley::test
