#include "parley/files.hpp"
#include "tests/cli/command.hpp"
#include "tests/support/listening_peer.hpp"

namespace parley::test {
namespace {

TEST_CASE("the command lists, reads and checks the official server's skills, and listens to its events") {
  ListeningPeer peer({source_path("tests/peers/extensions_server.mjs").string(), "--http"});
  const auto run = [url = peer.url()](Words words, int code = 0) {
    words.insert(words.end(), {"--url", url});
    const Ended ended = run_parley(words);
    INFO(ended.out, ended.err);
    CHECK(ended.code == code);
    return ended.out + ended.err;
  };
  CHECK_CONTAINS(run({"skills"}), "refunds\tskill://billing/refunds/SKILL.md\t3\t");
  CHECK_CONTAINS(run({"skill", "refunds"}), "Be kind.");
  CHECK_CONTAINS(run({"skill", "refunds", "templates"}), "logo.png\t3");
  CHECK_CONTAINS(run({"skill", "skill://billing/refunds/SKILL.md", "templates/logo.png", "--json"}), "iQD/");
  CHECK_CONTAINS(run({"skill", "refund"}, 2), "Did you mean \"refunds\"?");
  CHECK_CONTAINS(run({"skill", "refunds", "other.md"}, 6), "is not a file of");
  CHECK_CONTAINS(run({"events"}), "door.rang\tdoor\t");
  CHECK_CONTAINS(run({"snapshot"}), "\"frontmatter\"");
  run({"check", "--revision", "2026-07-28"});

  const Client client = connect(dial(peer.url()));
  const Json start = client.request("events/poll", {{"name", "door.rang"}, {"arguments", {{"door", "front"}}}},
                                    {.call = {.headers = {{"Mcp-Name", "door.rang"}, {"Mcp-Param-Door", "front"}}}});
  const TempFolder folder;
  const std::string file = (folder.path() / "cursor.json").string();
  replace_file(
      file,
      Json{{"parleyCursor", 1}, {"event", "door.rang"}, {"arguments", {{"door", "front"}}}, {"cursor", start["cursor"]}}
          .dump());
  for (const char* id : {"first", "second"}) client.tools().call("ring", {{"door", "front"}, {"id", id}});
  for (const char* id : {"first", "second"})
    CHECK_CONTAINS(run({"listen", "door.rang", "door=front", "--count", "1", "--cursor", file, "--json"}), id);
  CHECK_CONTAINS(run({"listen", "door.rang", "door=back", "--cursor", file}, 2), "these arguments");
}

}  // namespace
}  // namespace parley::test
