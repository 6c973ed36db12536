#include "tests/interop/tour.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

TEST_CASE("server-everything over stdio") { tour(everything_server(), Revision::v2025_11_25); }

TEST_CASE("a 2026-07-28 server over stdio") { tour(modern_server(), Revision::v2026_07_28); }

TEST_CASE("a 2026-07-28 server's cache hints are honoured") {
  const Client client = connect(modern_server());
  CHECK(client.resources().read("demo://counter").text() == "1");
  CHECK(client.resources().read("demo://counter").text() == "1");
  CHECK(client.resources().read("demo://counter", {.bypass_cache = true}).text() == "2");
}

TEST_CASE("a real server can be pinned to each revision that it speaks, and to no other") {
  for (const Revision revision : all_revisions) {
    CAPTURE(to_string(revision));
    const Client client = connect(is_modern(revision) ? modern_server() : everything_server(), {.revision = revision});
    CHECK(client.revision() == revision);
    CHECK(client.tools().call("echo", {{"message", "hi"}}).text() == "Echo: hi");
  }
  CHECK_THROWS_AS(connect(everything_server(), {.revision = Revision::v2026_07_28}), VersionError);
  const auto error = thrown<VersionError>([] { return connect(modern_server(), {.revision = Revision::v2025_11_25}); });
  CHECK(error.server_revisions() == std::vector<std::string>{"2026-07-28"});
}

TEST_CASE("server-filesystem") {
  const TempFolder folder;
  const Client client = connect(filesystem_server(folder.path().string()), {.strict = true});
  const std::string path = (folder / "note.txt").string();
  CHECK(client.tools().list().size() > 5);
  CHECK(!client.tools().call("write_file", {{"path", path}, {"content", "né\n"}}).is_error);
  CHECK(read_file(path) == "né\n");
  CHECK(client.tools().call("read_text_file", {{"path", path}}).text() == "né\n");
  CHECK(!client.resources());
  CHECK(thrown<CapabilityError>([&] { return client.prompts().list(); }).declared().contains("tools"));
}

TEST_CASE("server-memory, current and 0.6.2") {
  const TempFolder folder;
  for (const auto& [endpoint, revision] :
       {std::pair(memory_server((folder / "memory.jsonl").string()), Revision::v2025_11_25),
        std::pair(old_memory_server(), Revision::v2024_11_05)}) {
    const Client client = connect(endpoint, {.strict = true});
    CHECK(client.revision() == revision);
    CHECK(client.tools().list().size() == 9);
    // The old one keeps its graph inside its package, so it is only read.
    if (revision == Revision::v2025_11_25) {
      const Json entity = {
          {"name", "Parley"}, {"entityType", "library"}, {"observations", Json::array({"speaks MCP"})}};
      client.tools().call("create_entities", {{"entities", Json::array({entity})}});
      CHECK_CONTAINS(client.tools().call("read_graph").text(), "speaks MCP");
    }
    CHECK_CONTAINS(client.tools().call("search_nodes", {{"query", "absent"}}).text(), "entities");
  }
}

}  // namespace
}  // namespace parley::test
