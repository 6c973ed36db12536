#include <cstdlib>
#include <list>

#include "tests/cli/command.hpp"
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
  write_file(folder / "accept.json", R"({"parleyAccept": 1})");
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

TEST_CASE("the manual's CI recipe is green on an empty FastMCP server, and red on each planted fault" *
          doctest::skip(std::getenv("PARLEY_TEST_PYTHON") == nullptr)) {
  const TempFolder folder;
  write_file(folder / "my-server", "#!/bin/sh\nexec '" + std::string(std::getenv("PARLEY_TEST_PYTHON")) + "' '" +
                                       source_path("tests/peers/fastmcp_planted.py").string() + "' \"$(cat fault)\"\n");
  std::filesystem::permissions(folder / "my-server", std::filesystem::perms::owner_all);
  write_file(folder / "smoke.json", documented_block("## A CI recipe", "json"));
  write_file(folder / "accept.json", R"({"parleyAccept": 1})");
  const std::string take_snapshot = documented_block("## A CI recipe", "console").substr(2);
  const std::string recipe = documented_block("## A CI recipe", "sh");
  // Each works in a copy of the folder, so that they can run at once.
  const auto in_copy = [&](const std::string& fault, const std::string& script) {
    return Words{
        "sh",
        "-ec",
        R"(cd "$0"; PATH="$1:$PATH"; mkdir "$2"; cp my-server *.json "$2"; cd "$2"; echo "$2" >fault; )" + script,
        folder.path(),
        program_path(""),
        fault};
  };
  Process empty(in_copy("empty", R"(echo '[{"require": "tools"}]' >smoke.json; )" + take_snapshot + recipe));
  REQUIRE(Process(in_copy("sound", take_snapshot + "cp contract.json ..; parley run smoke.json -- ./my-server"))
              .finish()
              .code == 0);

  // Python is slow to start, so a fault gets only the line that should catch it, on one revision.
  struct Planted {
    const char* fault;
    std::string command;
    const char* report;
    const char* options = "";
  };
  const std::vector<Planted> faults = {
      {"renamed-tool", "diff", "the tool was removed"},
      {"new-default", "diff", "tools.add.input.rounded"},
      {"wrong-answer", "run", "-1"},
      {"flat-prompt", "check", "invalid_result:prompts.greet"},
      {"json-block", "check", "invalid_result:tools.add", R"( --call 'add={"a":1,"b":2}')"},
      {"unreadable-resource", "check", "note://tomorrow"},
      {"banner", "check", "Listening"}};
  std::list<Process> runs;
  for (const Planted& planted : faults) {
    const std::size_t start = recipe.find("parley " + planted.command);
    const std::string line = recipe.substr(start, recipe.find(" -- ", start) - start);
    runs.emplace_back(
        in_copy(planted.fault, "mkdir reports; " + line + planted.options + " --revision 2025-11-25 -- ./my-server"));
  }
  for (const Planted& planted : faults) {
    const Ended ended = runs.front().finish();
    runs.pop_front();
    CHECK_MESSAGE(ended.code == 1, std::string(planted.fault), ended.err);
    CHECK_CONTAINS(ended.out, planted.report);
  }
  const Ended green = empty.finish();
  CHECK_MESSAGE(green.code == 0, green.out, green.err);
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
