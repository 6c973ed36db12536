#include "tests/cli/process.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

/// The first block in this language under a heading of the testing page.
std::string documented_block(std::string_view heading, const std::string& language) {
  const std::string page = read_file(source_path("docs/testing.md"));
  const std::size_t fence = page.find("```" + language + '\n', page.find(heading));
  REQUIRE(fence != std::string::npos);
  const std::size_t start = page.find('\n', fence) + 1;
  return page.substr(start, page.find("```", start) - start);
}

}  // namespace

TEST_CASE("the manual's CI recipe passes for a sound server, and fails for one that lost a tool") {
  const TempFolder folder;
  write_file(folder / "smoke.json", documented_block("## A CI recipe", "json"));
  const auto run_recipe = [&](const std::string& script, const char* server) {
    std::filesystem::remove(folder / "my-server");
    std::filesystem::create_symlink(program_path(server), folder / "my-server");
    return Process({"sh", "-ec", "cd \"$0\"; PATH=\"$1:$PATH\"\n" + script, folder.path(), program_path("")}).finish();
  };
  CHECK(run_recipe(documented_block("## A CI recipe", "console").substr(2), "sample-server").code == 0);
  const Ended passing = run_recipe(documented_block("## A CI recipe", "sh"), "sample-server");
  CHECK_MESSAGE(passing.code == 0, passing.out, passing.err);
  for (const char* report : {"diff.xml", "check.xml", "run.xml"})
    CHECK_CONTAINS(read_file(folder / "reports" / report), "failures=\"0\"");
  CHECK(run_recipe(documented_block("## A CI recipe", "sh"), "cli-test-server").code == 1);
  CHECK_CONTAINS(read_file(folder / "reports/diff.xml"), "tools.add: the tool was removed");
}

TEST_CASE("a session recorded against server-everything replays with Node absent") {
  const TempFolder folder;
  const std::string steps = folder / "steps.json";
  const std::string tape = folder / "session.jsonl";
  write_file(steps, R"([
      {"call": "get-sum", "arguments": {"a": 1, "b": 2}, "expect": {"contains": "is 3"}},
      {"call": "get-structured-content", "arguments": {"location": "Chicago"}},
      {"call": "get-tiny-image"},
      {"call": "trigger-long-running-operation", "arguments": {"duration": 0.1, "steps": 2}},
      {"call": "trigger-elicitation-request", "expect": {"contains": "decline"}},
      {"read": "demo://resource/dynamic/text/1"},
      {"prompt": "args-prompt", "arguments": {"city": "Oslo"}, "expect": {"contains": "Oslo"}}])");
  const Ended live = run_parley({"run", steps, "--json", "--declare", "all", "--record", tape, "--", "node",
                                 peer_script("@modelcontextprotocol/server-everything")});
  CHECK_MESSAGE(live.code == 0, live.out, live.err);
  const Ended replayed = Process({"env", "-i", "PATH=/nowhere", program_path("parley"), "run", steps, "--json",
                                  "--declare", "all", "--replay", tape})
                             .finish();
  CHECK(replayed.out == live.out);
  CHECK(replayed.err == live.err);
}

}  // namespace parley::test
