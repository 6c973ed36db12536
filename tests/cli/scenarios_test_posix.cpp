// Scenarios and a started HTTP server, against server/tickets.mjs.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

const std::string tickets_script = source_path("tests/cli/server/tickets.mjs");

/// A loopback port that was free a moment ago.
std::string free_port() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), size) == 0);
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  close(listener);
  return std::to_string(ntohs(address.sin_port));
}

std::string url_at(const std::string& port) { return "http://127.0.0.1:" + port + "/mcp"; }

/// Over HTTP if there is a port.
Ended run_on_tickets(Words words, const std::string& port = "") {
  words.insert(words.begin(), {"env", "TICKETS_KEY=hush-hush", program_path("parley")});
  if (!port.empty()) words.insert(words.end(), {"--url", url_at(port)});
  words.insert(words.end(), {"--", "node", tickets_script, port});
  return Process(words).finish();
}

std::string manuals_scenario(const TempFolder& folder) {
  const std::string page = read_file(source_path("docs/scenarios.md"));
  const std::size_t start = page.find('\n', page.find("```jsonc"));
  write_file(folder / "tickets.json", page.substr(start, page.find("```", start) - start));
  return folder / "tickets.json";
}

}  // namespace

TEST_CASE("the manual's scenario passes over stdio and HTTP in both eras, and its key is in no output") {
  const TempFolder folder;
  for (const std::string revision : {"2025-11-25", "2026-07-28"}) {
    for (const std::string& port : {std::string(), free_port()}) {
      const Ended ended = run_on_tickets({"run", manuals_scenario(folder), "--revision", revision, "--json", "--trace",
                                          "--log", "info", "--record", folder / "tape"},
                                         port);
      INFO(revision, " ", port, ": ", ended.out, ended.err);
      CHECK(ended.code == 0);
      CHECK(contains(ended.out, "\"attempts\":3"));
      CHECK(contains(ended.err, "[warning] created T-1\n"));
      CHECK(!contains(ended.err, "[debug]"));
      CHECK(!contains(ended.out + ended.err + read_file(folder / "tape"), "hush"));
    }
  }
}

TEST_CASE("a failure shows the stderr of its own step, and a crash skips the rest") {
  const TempFolder folder;
  write_file(folder / "steps", R"({"parleyRun": 2, "steps": [
      {"call": "complain", "arguments": {"words": "first words"}, "expect": {"isError": true}},
      {"call": "complain", "arguments": {"words": "last words", "exit": true}}, {"require": "tools"}]})");
  const Ended ended = run_on_tickets({"run", folder / "steps", "--junit", folder / "report"});
  CHECK(ended.code == 4);
  CHECK_CONTAINS(ended.out, "1 passed, 1 failed, 1 skipped.");
  for (const std::string& shown :
       {ended.err, read_file(folder / "report"), run_on_tickets({"run", folder / "steps", "--json"}).out}) {
    CHECK_CONTAINS(shown, "last words");
    CHECK(!contains(shown, "first words"));
  }
}

TEST_CASE("a load test prints its measurements, and its thresholds give the exit code") {
  const TempFolder folder;
  write_file(folder / "steps", R"([{"call": "echo"}])");
  const Ended passed = run_against_server({"run", folder / "steps", "--repeat", "50", "--concurrency", "4", "--json"});
  CHECK(passed.code == 0);
  CHECK(Json::parse(passed.out)["steps"][0]["passed"] == 50);
  const Ended failed =
      run_against_server({"run", folder / "steps", "--threshold", "rate=1e12", "--junit", folder / "report"});
  CHECK(failed.code == 1);
  CHECK_CONTAINS(failed.out, "call echo\t1\t0\t0\t");
  CHECK_CONTAINS(read_file(folder / "report"), "failures=\"1\"");
}

TEST_CASE("a program beside a URL is started, awaited and stopped, and its secrets are kept") {
  const std::string port = free_port();
  const Ended ended = run_on_tickets(
      {"call", "complain", "words=oh dear", "--stderr", "-e", "STAY=1", "-e", "API_TOKEN=hush-token"}, port);
  CHECK(ended.code == 1);
  CHECK_CONTAINS(ended.err, "oh dear");
  CHECK_CONTAINS(ended.out, "the token is [redacted]");

  // Nothing listens any more, or this would be refused.
  const Ended early = run_parley({"info", "--url", url_at(port), "--", "sh", "-c", "echo no such module >&2; exit 3"});
  CHECK(early.code == 4);
  CHECK_CONTAINS(early.err, "exited with code 3");
  CHECK_CONTAINS(early.err, "no such module");
  CHECK(run_parley({"info", "--timeout", "0.2", "--url", url_at(port), "--", "cat"}).code == 5);

  Process holder({program_path("parley"), "shell", "--url", url_at(port), "--", "node", tickets_script, port});
  holder.type("info\n");
  holder.await("tickets");
  CHECK_CONTAINS(run_on_tickets({"info"}, port).err, "something already answers");
  holder.signal(SIGTERM);
  holder.await("stopped");
  CHECK(holder.finish().code == 143);
}

}  // namespace parley::test
