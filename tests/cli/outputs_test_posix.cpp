// What the command may and may not do to files.
#include <csignal>

#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

/// Each way to write a file, which goes last. `steps` names a run file.
std::vector<Words> writers(const std::string& steps) {
  return {{"snapshot", "-o"}, {"call", "echo", "--save"}, {"info", "--record"}, {"run", steps, "--junit"}};
}

const std::string released_steps = source_path("tests/cli/release-0.1/steps.json");

}  // namespace

TEST_CASE("a write that fails, or a run that never connects, leaves the old file") {
  const TempFolder folder;
  for (Words words : writers(released_steps)) {
    if (words.back() == "--junit") continue;  // A report describes its own run.
    INFO(Json::array(words));
    words.push_back(folder / "old");
    write_file(folder / "old", "precious");

    // The limit lets the first check through, as a disk that fills up meanwhile would. It counts blocks of 512 bytes.
    Words limited = words;
    if (words.front() == "call") limited.push_back("zip=" + std::string(2000, '7'));
    limited = parley_with(limited);
    limited.insert(limited.begin(), {"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh"});
    const Ended full = Process(limited).finish();
    CHECK(full.code == 2);
    CHECK_CONTAINS(full.err, "File too large");

    words.insert(words.end(), {"--", "no-such-program"});
    CHECK(run_parley(words).code == 4);
    CHECK(read_file(folder / "old") == "precious");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  }
}

TEST_CASE("a green report does not survive a run that fails, however early") {
  const TempFolder folder;
  const std::string report = folder / "report.xml";
  const auto make_green = [&] { REQUIRE(run_against_server({"run", released_steps, "--junit", report}).code == 0); };
  const std::vector<std::pair<Words, const char*>> rows = {
      {{"run", released_steps, "--", "no-such-program"}, "no-such-program"},
      {{"run", folder / "absent.json"}, "absent.json"},
      {{"check", "--timeut", "1"}, "there is no option"},
      {{"check", "--record", folder / "no/such"}, "cannot write"}};
  for (auto [words, shown] : rows) {
    make_green();
    words.insert(words.begin() + 1, {"--junit", report});
    CHECK(run_parley(words).code > 1);
    CHECK_CONTAINS(read_file(report), "errors=\"1\"");
    CHECK_CONTAINS(read_file(report), shown);
  }

  make_green();
  Process killed(parley_with({"check", "--trace", "--junit", report}, {"", "mute"}));
  killed.await("jsonrpc");
  killed.signal(SIGKILL);
  killed.finish();
  CHECK_CONTAINS(read_file(report), "did not finish");

  make_green();
  // TSan writes a temporary file before `main`, if it has a folder for one.
  const std::string with_a_full_disk = R"(ulimit -f 0; TMPDIR=/no/such exec "$0" check --junit "$1")";
  CHECK(Process({"sh", "-c", with_a_full_disk, program_path("parley"), report}).finish().code == 2);
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a report does not replace the input that its option swallowed") {
  const TempFolder folder;
  write_file(folder / "steps.json", "[]");
  CHECK(run_against_server({"run", "--junit", folder / "steps.json"}).code == 2);
  CHECK_CONTAINS(run_parley({"diff", "--junit", folder / "steps.json", "new.json"}).err, "is no report");
  CHECK(read_file(folder / "steps.json") == "[]");
}

TEST_CASE("an output is checked before the server starts") {
  const TempFolder folder;
  for (Words words : writers(released_steps)) {
    words.insert(words.end(), {folder / "no/such", "--", "touch", folder / "started"});
    CHECK_CONTAINS(run_parley(words).err, "cannot write");
    CHECK(!exists(folder / "started"));
  }
}

TEST_CASE("an output may not be an input or another output") {
  const TempFolder folder;
  const std::string file = folder / "file";
  write_file(file, "precious");
  for (const Words& words : std::vector<Words>{{"diff", file, "--junit", folder / "./file"},
                                               {"call", "echo", "--args", "@" + file, "-o", file},
                                               {"snapshot", "-o", folder / "new", "--record", folder / "new"}})
    CHECK_CONTAINS(run_against_server(words).err, "would replace");
  CHECK(read_file(file) == "precious");
}

TEST_CASE("a result with nothing to save replaces nothing, and stdout takes the exact bytes") {
  const TempFolder folder;
  write_file(folder / "old", "precious");
  CHECK(run_against_server({"call", "nothing", "-o", folder / "old"}, {"", "empty"}).code == 1);
  CHECK(read_file(folder / "old") == "precious");
  CHECK(run_against_server({"call", "pictures", "-o", "/dev/stdout"}).out == std::string("\0\1\2\xff", 4));
}

TEST_CASE("the files of release 0.1 still work") {
  CHECK(run_against_server({"run", released_steps}).code == 0);
  CHECK(run_against_server({"diff", source_path("tests/cli/release-0.1/contract.json")}).code == 0);
  for (const std::string revision : {"2025-11-25", "2026-07-28"}) {
    const Ended ended =
        run_parley({"run", released_steps, "--replay", source_path("tests/cli/release-0.1/" + revision + ".jsonl")});
    CHECK_MESSAGE(ended.code == 0, ended.out, ended.err);
  }
}

}  // namespace parley::test
