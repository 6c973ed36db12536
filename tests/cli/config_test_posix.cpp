#include "tests/cli/process.hpp"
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

  write_file(path, "[mcp_servers.it]\ncommand = 'sh'\nargs = ['-c', 'cat >/dev/null']\nstartup_timeout_ms = 123");
  CHECK_CONTAINS(run_parley({"tools", "--config", path}).err, "123 ms");
  CHECK_CONTAINS(run_parley({"tools", "--config", path, "--timeout", "45ms"}).err, "45 ms");
}

}  // namespace
}  // namespace parley::test
