#include <csignal>

#include "tests/cli/command.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

/// What the official TypeScript client prints for a session with `parley serve` and these words.
std::string typescript_session(const char* mode, Words words) {
  words.insert(words.begin(),
               {"node", source_path("tests/peers/session_client.mjs"), mode, program_path("parley"), "serve"});
  const Ended ended = Process(words).finish();
  CHECK_MESSAGE(ended.code == 0, ended.err);
  return ended.out;
}

constexpr std::string_view initialize_line =
    R"({"jsonrpc":"2.0","id":"one","method":"initialize","params":{"protocolVersion":"2025-11-25"}})"
    "\n";

}  // namespace

TEST_CASE("the TypeScript client works against a contract, and a recording of its own session, in both eras") {
  for (const bool modern : {false, true}) {
    const TempFolder folder;
    const std::string server = modern ? source_path("tests/peers/modern_server.mjs").string()
                                      : peer_script("@modelcontextprotocol/server-everything");
    const char* mode = modern ? "auto" : "legacy";
    const std::string revision = modern ? "2026-07-28" : "2025-11-25";
    const std::string live = typescript_session(mode, {"--record", folder / "session.jsonl", "--", "node", server});
    CHECK(live.starts_with(revision));
    for (const char* part : {"is 3", "Ada", "Oslo", "completed"}) CHECK_CONTAINS(live, part);
    CHECK(typescript_session(mode, {folder / "session.jsonl"}) == live);

    CHECK(run_parley({"snapshot", "-o", folder / "contract.json", "--revision", revision, "--declare", "all", "--",
                      "node", server})
              .code == 0);
    const std::string faked = typescript_session(mode, {folder / "contract.json"});
    for (const char* part : {"The result of get-sum", R"("structuredContent":{)", "/mesage is not declared"})
      CHECK_CONTAINS(faked, part);
    CHECK(faked.find("refused") == faked.rfind("refused"));
  }
}

TEST_CASE("serve stands in front of a server on HTTP, and adds the headers that it needs") {
  Process server({"node", source_path("tests/peers/modern_server.mjs"), "--http"});
  const std::string line = server.await("\n");
  const std::string session = typescript_session("auto", {"--url", line.substr(0, line.size() - 1)});
  for (const char* part : {"is 3", "Ada", R"("text":"north")"}) CHECK_CONTAINS(session, part);
}

TEST_CASE("a recording outlives a serve that is killed, and a request that it lacks gets an error") {
  const TempFolder folder;
  const std::string tape = folder / "session.jsonl";
  const auto echo = [](int count) {
    return R"({"id":2,"method":"tools/call","params":{"name":"echo","arguments":{"count":)" + std::to_string(count) +
           "}}}\n";
  };
  {
    Process recorder(parley_with({"serve", "--record", tape}, {"2025-11-25"}));
    recorder.type(std::string(initialize_line) + echo(1));
    recorder.await(R"("id":2)");
  }

  const std::string session = std::string(initialize_line) + echo(2);
  const Ended miss = run_parley({"serve", tape}, session);
  CHECK_CONTAINS(miss.out, R"("id":"one")");
  CHECK_CONTAINS(miss.out, "-32603");
  CHECK_CONTAINS(miss.err, "nearest: ");
  CHECK_CONTAINS(run_parley({"serve", tape, "--ignore-argument", "count"}, session).out, R"({"count":1})");
  CHECK(run_parley({"serve", tape, "--record", tape}).code == 2);
}

TEST_CASE("serve hands its environment to the server, and keeps the secrets in it out of the recording") {
  const TempFolder folder;
  const ScopedVariable token("API_TOKEN", "hush-hush-hush");
  Process serve(parley_with({"serve", "--record", folder / "session.jsonl"}, {"2025-11-25"}));
  serve.type(std::string(initialize_line) + R"({"id":2,"method":"tools/call","params":{"name":"secret"}})" + '\n');
  CHECK_CONTAINS(serve.finish().out, "hush-hush-hush");
  CHECK(!contains(read_file(folder / "session.jsonl"), "hush"));
}

TEST_CASE("serve ends when its server does") {
  Process failing({program_path("parley"), "serve", "--", "node", "-e", "process.exit(3)"});
  failing.await("exited");
  CHECK(failing.finish().code == 4);
  CHECK(run_parley({"serve"}).code == 2);
}

#ifndef _WIN32
TEST_CASE("serve ends on a signal") {
  Process running(parley_with({"serve"}, {"2025-11-25"}));
  running.type(initialize_line);
  running.await("serverInfo");
  running.signal(SIGTERM);
  CHECK(running.finish().code == 0);
}
#endif

}  // namespace parley::test
