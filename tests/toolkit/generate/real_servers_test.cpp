#include "everything.hpp"
#include "filesystem.hpp"
#include "memory.hpp"
#include "parley/testing/snapshot_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

#if __has_include("github_older.hpp")
#include "github_older.hpp"
#endif

namespace parley::test {

TEST_CASE("a proxy calls the everything server's tools, prompts and templates") {
  const Client client = connect(everything_server());
  const everything::Server server(client);
  CHECK_CONTAINS(server.get_sum({.a = 1, .b = 2}).text(), "is 3");
  auto weather =
      server.get_structured_content_async({.location = everything::get_structured_content::Location::chicago});
  CHECK(!weather.get().conditions.empty());
  CHECK_CONTAINS(to_json(server.args_prompt({.city = "Oslo"})).dump(), "Oslo");
  CHECK_CONTAINS(server.dynamic_text_resource_async({.resource_id = "7"}).get().text(), "Resource 7");
  CHECK(server.verify().changes.empty());
}

TEST_CASE("a proxy edits a file, and dry_run does not") {
  const TempFolder folder;
  const std::string path = (folder / "note.txt").string();
  const Client client = connect(filesystem_server(folder.path().string()));
  const filesystem::Server server(client);
  server.write_file({.content = "one", .path = path});
  server.edit_file({.dry_run = true, .edits = {{.new_text = "two", .old_text = "one"}}, .path = path});
  CHECK(server.read_text_file({.path = path}).content == "one");
  server.edit_file_async({.edits = {{.new_text = "two", .old_text = "one"}}, .path = path}).get();
  CHECK(server.read_text_file_async({.path = path}).get().content == "two");
}

TEST_CASE("a proxy fills and reads the memory server's graph") {
  const TempFolder folder;
  const Client client = connect(memory_server((folder / "memory").string()));
  const memory::Server server(client);
  server.create_entities({.entities = {{.entity_type = "city", .name = "Oslo", .observations = {"cold", "north"}}}});
  CHECK(server.read_graph().entities.at(0).observations == std::vector<std::string>{"cold", "north"});
  CHECK(server.search_nodes_async({.query = "cold"}).get().entities.at(0).name == "Oslo");
}

#if __has_include("github_older.hpp")
TEST_CASE("against a newer GitHub server, exactly the methods that broke throw" * doctest::skip(!has_test_data())) {
  testing::FakeServer fake = testing::fake_server(Snapshot::load(data_path("contracts/github.json").string()));
  fake.enforce_contract(false);  // The calls have blank arguments.
  fake.on("tools/call", [](const testing::FakeRequest& call) { call.reply_text("done"); });
  const Client client = connect(fake.endpoint());
  const github_older::Server server(client);
  std::vector<std::string> broken;
  const auto attempt = [&](const char* name, const std::function<void()>& call) {
    try {
      call();
    } catch (const ContractError&) {
      broken.emplace_back(name);
    }
  };
#define METHOD(outer, name, position) attempt(#name, [&] { server.name(detail::blank<outer::name::Arguments>()); });
#include "github_older.inc"
#undef METHOD
  CHECK(broken == std::vector<std::string>{"add_issue_comment", "add_reply_to_pull_request_comment", "get_commit",
                                           "issue_write", "update_issue_type"});
  CHECK(fake.received("tools/call").size() == github_older::contract.size() - broken.size());
  CHECK(fake.received("tools/list").size() == 1);
  CHECK(thrown<ContractError>([&] { return server.verify(); }).missing().size() == broken.size());
}
#else
TEST_CASE("against a newer GitHub server (needs PARLEY_TEST_DATA when CMake runs)" * doctest::skip()) {}
#endif

}  // namespace parley::test
