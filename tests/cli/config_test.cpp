#include "parley/oauth.hpp"
#include "tests/cli/command.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

TEST_CASE("the command honours a config entry's restrictions and timeouts") {
  const TempFolder folder;
  const std::string path = (folder / "config.toml").string();
  const std::string script = Json(peer_script("@modelcontextprotocol/server-everything")).dump();
  const std::string entry = "[mcp_servers.it]\ncommand = 'node'\nargs = [" + script + "]\n";

  write_file(path, entry + "disabled_tools = ['echo']");
  const Ended listed = run_parley({"tools", "--config", path});
  CHECK_CONTAINS(listed.out, "get-sum");
  CHECK(!contains(listed.out, "echo"));
  const Ended refused = run_parley({"call", "echo", "message=hello", "--config", path});
  CHECK(refused.code != 0);
  CHECK(!contains(refused.out, "hello"));

  write_file(path, entry + "sandboxEnabled = true");
  CHECK_CONTAINS(run_parley({"tools", "--config", path}).err, "asks for a sandbox");

  write_file(path,
             "[mcp_servers.it]\ncommand = 'node'\nargs = ['-e', 'process.stdin.resume()']\nstartup_timeout_ms = 123");
  CHECK_CONTAINS(run_parley({"tools", "--config", path}).err, "123 ms");
  CHECK_CONTAINS(run_parley({"tools", "--config", path, "--timeout", "45ms"}).err, "45 ms");
}

TEST_CASE("a login from a config entry uses the redirect URI that the entry's host would") {
  Process server({"node", source_path("tests/cli/server/locked.mjs")});
  std::string url = server.await("\n");
  url.pop_back();
  const std::string free_uri = loopback_browser()().redirect_uri;
  const int port = std::stoi(free_uri.substr(free_uri.rfind(':') + 1));
  const auto log_in = [&](const std::string& name, const Json& oauth) {
    const FreshUser user;
    write_file(user.folder / name, Json{{"mcpServers", {{"it", {{"url", url}, {"oauth", oauth}}}}}}.dump());
    return run_parley({"login", "--config", user.folder / name});
  };
  const std::string origin = "localhost%3A" + std::to_string(port);
  const Ended by_port = log_in(".mcp.json", {{"callbackPort", port}});
  CHECK_CONTAINS(by_port.out, "Logged in");
  CHECK_CONTAINS(by_port.err, origin + "%2Fcallback");
  const Ended by_uri = log_in("a.json", {{"redirectUri", "http://localhost:" + std::to_string(port) + "/back"}});
  CHECK_CONTAINS(by_uri.out, "Logged in");
  CHECK_CONTAINS(by_uri.err, origin + "%2Fback");
  CHECK_CONTAINS(log_in("b.json", {{"redirectUri", "myapp://back"}}).err, "make it http://localhost:PORT");
}

}  // namespace
}  // namespace parley::test
