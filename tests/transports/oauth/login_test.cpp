// The token file, signing keys and the loopback receiver.
#include <deque>
#include <future>

#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/transports/oauth/mock_issuer.hpp"
#include "transports/http/url.hpp"

namespace parley::test {
namespace {

TEST_CASE("a store keeps credentials by issuer and resource") {
  const TempFolder folder;
  const Credentials first{.access_token = "a", .renew_at = 5, .dpop_bound = true, .client_id = "c"};
  for (const auto& store : {memory_token_store(), file_token_store(folder / "new/tokens.json")}) {
    CHECK(!store->load({"i", "r"}));
    store->save({"i", "r"}, first);
    store->save({"j", "r"}, {.access_token = "b"});
    CHECK(store->load({"i", "r"}) == first);
    CHECK(!store->load({"i", "r/"}));
    store->erase({"i", "r"});
    CHECK(!store->load({"i", "r"}));
    CHECK(store->load({"j", "r"})->access_token == "b");
  }
  // Windows keeps permissions in another form, which its own suite checks.
  using std::filesystem::perms;
  CHECK((on_windows || status(folder / "new/tokens.json").permissions() == (perms::owner_read | perms::owner_write)));
  CHECK((on_windows || status(folder / "new").permissions() == perms::owner_all));
  CHECK(Json::parse(read_file(folder / "new/tokens.json"))["version"] == 1);
}

TEST_CASE("a token file that cannot be read is named, and left as it is") {
  const TempFolder folder;
  const auto store = file_token_store(folder / "tokens.json");
  for (const char* text : {R"({"version":2,"entries":[]})", R"({"version":1,"entries":[{"issuer":"secret)", "[]",
                           R"({"version":1,"entries":[{"issuer":"i","resource":"r","credentials":"secret"}]})"}) {
    write_file(folder / "tokens.json", text);
    const std::string message = thrown<UsageError>([&] { store->save({}, {}); }).what();
    CHECK_CONTAINS(message, "tokens.json");
    CHECK(!contains(message, "secret"));
    CHECK(read_file(folder / "tokens.json") == text);
  }
  for (const char* text : {"", "\xEF\xBB\xBF{\"version\":1,\r\n\"entries\":[]}\r\n"}) {
    write_file(folder / "tokens.json", text);
    CHECK(!store->load({}));
  }
}

TEST_CASE("eight processes that share a token file cause one refresh") {
  constexpr std::size_t count = 8;
  Events<bool> discoveries;
  ProtectedServer site([&](Visit& visit) {
    if (visit.target == "/.well-known/oauth-authorization-server") discoveries.add(true);
    // The refresh is held until every process has been refused and has found the issuer.
    if (contains(visit.body, "grant_type=refresh_token")) discoveries.wait(1 + count);
  });
  const TempFolder folder;
  OAuthOptions oauth = site.options();
  oauth.store = file_token_store(folder / "tokens.json");
  connect(dial(site.server.url(), {.oauth = oauth}));
  site.expire_tokens();

  std::deque<Process> users;
  for (std::size_t at = 0; at < count; ++at)
    users.emplace_back(Words{program_path("test-token-user"), site.server.url(), folder / "tokens.json"});
  for (Process& user : users) CHECK(user.succeeds());
  CHECK(site.grants("refresh_token").size() == 1);
}

TEST_CASE("client assertions verify in Node, for each kind of key") {
  const char* const verify = R"(
    const [file, algorithm, jwt] = process.argv.slice(1), [header, claims, signature] = jwt.split(".");
    const key = { key: fs.readFileSync(file), dsaEncoding: "ieee-p1363" };
    assert.deepEqual(JSON.parse(Buffer.from(header, "base64url")), { typ: "JWT", kid: "k", alg: algorithm });
    assert(require("crypto").verify(algorithm === "EdDSA" ? null : "sha" + algorithm.slice(2),
      Buffer.from(header + "." + claims), key, Buffer.from(signature, "base64url")));)";
  const TempFolder folder;
  const std::string file = folder / "key.pem";
  const std::map<std::string, std::string> keys{{"ES384", "'ec', {namedCurve: 'P-384'}"},
                                                {"ES512", "'ec', {namedCurve: 'P-521'}"},
                                                {"RS256", "'rsa', {modulusLength: 2048}"},
                                                {"EdDSA", "'ed25519'"}};
  for (const auto& key : keys) {
    const std::string& algorithm = key.first;
    const std::string pair = "require('crypto').generateKeyPairSync(" + key.second + ")";
    write_file(file, Process({"node", "-p", pair + ".privateKey.export({type: 'pkcs8', format: 'pem'})"}).finish().out);
    // As Okta does, it takes only its token endpoint for the audience.
    ProtectedServer site([&](Visit& visit) {
      if (visit.target != "/token") return;
      const std::string jwt = internal::query_fields("?" + visit.body)["client_assertion"];
      const char* const check = "assert(/token\"/.test(Buffer.from(process.argv[1].split('.')[1], 'base64url')))";
      if (algorithm == "RS256" && !Process({"node", "-e", check, jwt}).succeeds())
        visit.json(401, {{"error", "invalid_client"}});
    });
    const OAuthOptions oauth{
        .grant = ClientCredentials(),
        .client = {.id = "ci", .private_key = read_file(file), .key_id = "k", .issuer = site.issuer.origin()}};
    connect(dial(site.server.url(), {.oauth = oauth}));
    const std::string jwt = site.grants("client_credentials").at(0).at("client_assertion");
    CHECK(Process({"node", "-e", verify, file, algorithm, jwt}).succeeds());
  }
}

TEST_CASE("the loopback receiver waits for its own login, past idle connections and stray requests") {
  Events<std::string> opened;
  const Login login = loopback_browser({.open = opened.sink()})();
  const std::uint16_t port = internal::Url::parse(login.redirect_uri)->port;
  const std::string page = "http://127.0.0.1/authorize?state=ours";
  auto came_back = std::async(std::launch::async, login.visit, page, std::stop_token());
  CHECK(opened.wait() == page);
  const LoopbackClient idle(port);
  CHECK(LoopbackClient(port).status_of("/favicon.ico") == "HTTP/1.1 404 Not Found");
  CHECK(LoopbackClient(port).status_of("/callback?code=c&state=theirs") == "HTTP/1.1 404 Not Found");
  CHECK(LoopbackClient(port).status_of("/callback?code=c&state=ours") == "HTTP/1.1 200 OK");
  CHECK(came_back.get() == login.redirect_uri + "?code=c&state=ours");

  std::stop_source stop;
  auto abandoned = std::async(std::launch::async, login.visit, page, stop.get_token());
  opened.wait(2);
  stop.request_stop();
  CHECK_THROWS_AS(abandoned.get(), CancelledError);
  CHECK_THROWS_AS(loopback_browser({.port = port})(), AuthorizationError);
}

TEST_CASE("a missing browser fails the login at once") {
  const TempFolder folder;
  const ScopedVariable browser("BROWSER", folder / "missing");
  const ProtectedServer site;
  const DialOptions options{.oauth = OAuthOptions{.browser = loopback_browser()}};
  CHECK_CONTAINS(thrown<AuthorizationError>([&] { return connect(dial(site.server.url(), options)); }).what(),
                 "no browser");
  CHECK_THROWS_AS(open_in_browser("--help"), UsageError);
}

}  // namespace
}  // namespace parley::test
