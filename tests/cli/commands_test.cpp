#include <algorithm>

#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

struct Example {
  int code;
  Words words;
  const char* shown;  ///< On stdout or stderr.
  Words server{};
};

const std::vector<Example> examples = {
    {0, {"info"}, "revision\t2026-07-28\n"},
    {0, {"info", "--revision", "2025-03-26"}, "2025-03-26", {"2025-11-25"}},
    {0, {"tools"}, "echo\t[zip] [count]\tReturns"},
    {0, {"tools", "echo"}, "\"minimum\": 0"},
    {0, {"resources"}, "note://today\ttoday\ttext/plain"},
    {0, {"templates"}, "note://{day}"},
    {0, {"prompts"}, "greet\twho"},
    {0, {"call", "echo", "zip=01234", "count=2"}, R"({"count":2,"zip":"01234"})"},
    {0, {"call", "--args", R"({"zip":"a","count":1})", "echo", "zip=b"}, R"({"zip":"b","count":1})"},
    {0, {"call", "echo", "zipp=1"}, "Did you mean \"zip\"?"},
    {0, {"call", "echo", "count=-1", "--no-check"}, R"({"count":-1})"},
    {0, {"call", "secret", "--env", "API_TOKEN=a=b"}, "a=b"},
    {0, {"call", "ask", "--declare", "elicitation"}, "decline"},
    {0, {"call", "pictures"}, "[image/png, 3 bytes;"},
    {0, {"read", "note://today"}, "Dry\nand bright\n"},
    {0, {"prompt", "greet", "who=7"}, "[user]\nHello \"7\""},
    {0, {"require", "tools", "resources.subscribe"}, "ok\tresources.subscribe"},
    {0, {"watch", "note://today", "--count", "1"}, "updated note://today", {"2025-11-25"}},
    {0, {"watch", "note://today", "--count", "1"}, "updated note://today", {"2026-07-28"}},
    {0, {"check"}, "No findings"},
    {0, {"info", "--trace"}, "> {\"jsonrpc\""},
    {0, {"info"}, "warning: the server sent text", {"", "noisy"}},
    {1, {"call", "fail"}, "out of paper"},
    {1, {"check", "--call", "liar"}, "invalid_result"},
    {2, {"tool"}, "Did you mean \"tools\"?"},
    {2, {"info", "--jsn"}, "Did you mean \"--json\"?"},
    {2, {"info", "--exact"}, "--exact is for diff"},
    {2, {"info", "--replay", "tape"}, "only one of"},
    {2, {"info", "--header", "A: b"}, "--header is for"},
    {2, {"info", "--revision", "2020"}, "2024-11-05, "},
    {2, {"read"}, "read takes URI"},
    {2, {"login"}, "with a URL"},
    {2, {"call", "ecoh"}, "Did you mean \"echo\"?"},
    {2, {"call", "echo", "count=-1"}, "/count"},
    {2, {"call", "echo", "--args", "[]"}, "must be a JSON object"},
    {2, {"call", "echo", "--args", "@/"}, on_windows ? "cannot read" : "Is a directory"},
    {3, {"require", "tools", "tools.listChanged", "completions"}, "tools.listChanged, completions"},
    {4, {"call", "die"}, "exited with code 9"},
    {4, {"info", "--revision", "2025-11-25"}, "no common protocol revision"},
    {5, {"call", "hang", "--timeout", "500ms"}, "parley: "},
    {5, {"info", "--timeout", "0.2"}, "parley: ", {"", "mute"}},
    {6, {"call", "refuse"}, "not today"},
    {6, {"call", "liar"}, "breaks its output schema"},
    {6, {"info", "--strict"}, "Listening", {"", "noisy"}},
};

bool has_raw_controls(std::string_view text) {
  return text.find_first_of("\x1b\x07\r\x7f") != std::string_view::npos || contains(text, "\xc2\x9b");
}

}  // namespace

TEST_CASE("each command shows its result and exits with its code, and with --json prints one value") {
  for (const Example& example : examples) {
    INFO(Json::array(example.words));
    const Ended plain = run_against_server(example.words, example.server);
    CHECK(plain.code == example.code);
    CHECK_CONTAINS(plain.out + plain.err, example.shown);
    if (example.code > 1) CHECK(plain.out.empty());

    Words words = example.words;
    words.emplace_back("--json");
    const Ended json = run_against_server(words, example.server);
    CHECK(json.code == example.code);
    CHECK(Json::parse(json.out).contains("kind") == (example.code > 1));
  }
}

TEST_CASE("help needs no server, and every other command says how to name one") {
  CHECK_CONTAINS(run_parley({"diff", "--help"}).out, "--junit FILE");
  CHECK(run_parley({"--version"}).out == "parley " + std::string(version) + '\n');
  CHECK(run_parley({}).code == 2);
  CHECK_CONTAINS(run_parley({"tools"}).err, "name a server");
  CHECK(run_parley({"tools", "--", "no-such-program"}).code == 4);
}

TEST_CASE("arguments come from stdin, and content goes to files byte for byte") {
  CHECK(run_parley({"call", "echo", "--args", "-", "--", program_path("cli-test-server")},
                   "\xEF\xBB\xBF{\"count\":1}\r\n")
            .out == "{\"count\":1}\n");
  const TempFolder folder;
  CHECK(run_against_server({"call", "pictures", "--save", folder / "p.png"}).code == 0);
  CHECK(read_file(folder / "p.png") == std::string("\0\1\2", 3));
  CHECK(read_file(folder / "p-2.png") == "\xff");
  CHECK(run_against_server({"read", "note://today", "-o", folder / "note"}).code == 0);
  CHECK(run_against_server({"call", "fail", "-o", folder / "note"}).code == 1);
  CHECK(read_file(folder / "note") == "Dry\r\nand bright");
}

TEST_CASE("control characters from a server never come out raw") {
  for (const Words& words : std::vector<Words>{{"call", "awkward"},
                                               {"call", "awkward", "--json", "--trace"},
                                               {"call", "refuse"},
                                               {"tools"},
                                               {"check"},
                                               {"snapshot"}}) {
    const Ended ended = run_against_server(words, {"", "hostile"});
    CHECK_CONTAINS(ended.out + ended.err, "\\u009b");
    CHECK(!has_raw_controls(ended.out + ended.err));
  }
  CHECK(!has_raw_controls(run_parley({"info", "--stderr", "--", "node", "-e", "console.error('\\x1b[2J')"}).err));
}

TEST_CASE("diff compares files and live servers") {
  const TempFolder folder;
  const std::string full = folder / "full.json";
  const std::string less = folder / "less.json";
  CHECK(run_against_server({"snapshot", "--declare", "all", "-o", full}).out.empty());
  write_file(less, run_against_server({"snapshot", "--declare", "all"}, {"", "changed"}).out);
  CHECK(run_against_server({"snapshot", "--declare", "all"}).out == read_file(full));
  CHECK(run_against_server({"diff", full, "--exact"}).out == "No changes.\n");
  const Ended broken = run_against_server({"diff", full}, {"", "changed"});
  CHECK(broken.code == 1);
  CHECK_CONTAINS(broken.out, "breaking\ttools.old\tthe tool was removed");
  CHECK(run_parley({"diff", less, full}).code == 0);
  CHECK(run_parley({"diff", less, full, "--exact"}).code == 1);
  CHECK(run_parley({"diff", less}).code == 2);

  // A server that has learnt a newer revision, and still speaks the old one, has broken nothing.
  CHECK(run_against_server({"snapshot", "-o", less}, {"2025-06-18"}).code == 0);
  CHECK(run_against_server({"diff", less}, {"2025-11-25"}).code == 0);
  CHECK(run_against_server({"diff", less}, {"2026-07-28"}).code == 1);
}

TEST_CASE("run makes every step on one connection, and prints a line for each") {
  const Ended ended = run_parley({"run", "-", "--json", "--trace", "--", program_path("cli-test-server")},
                                 R"({"parleyRun": 1, "steps": [
      {"require": "tools"},
      {"call": "echo", "arguments": {"count": 1}, "expect": {"structured": {"count": 1}}},
      {"call": "echo", "arguments": {"count": -1}, "expect": {"error": "validation"}},
      {"call": "hang", "timeout": "50ms", "expect": {"error": "timeout"}},
      {"read": "note://today", "expect": {"contains": "bright"}},
      {"prompt": "greet", "arguments": {"who": "Ada"}, "expect": {"text": "Hello \"Ada\""}},
      {"request": "other/method", "expect": {"error": -32601}}]})");
  CHECK_MESSAGE(ended.code == 0, ended.out);
  CHECK(std::ranges::count(ended.out, '\n') == 7);
  CHECK(ended.err.find("server/discover") == ended.err.rfind("server/discover"));
  CHECK(run_parley({"run", "-", "--", program_path("cli-test-server")}, R"([{"call": "die"}])").code == 4);
}

TEST_CASE("the command shows the detail that an error's one line leaves out") {
  CHECK_CONTAINS(run_parley({"info", "--", "node", "-e", "console.error('boom')"}).err, "Its stderr ends with:\nboom");
  CHECK_CONTAINS(run_parley({"info", "-e", "PATH=/nowhere", "--", "absent"}).err, "PATH is /nowhere");
  CHECK(!contains(run_parley({"info", "--api-key=hunter22"}).err, "hunter22"));
}

TEST_CASE("a recorded command replays without its server or its secrets") {
  const TempFolder folder;
  const std::string file = folder / "session.jsonl";
  CHECK(run_against_server({"call", "secret", "--env", "API_TOKEN=hush-hush", "--record", file}).out == "hush-hush\n");
  CHECK(!contains(read_file(file), "hush"));
  CHECK(run_parley({"call", "secret", "--replay", file}).out == "[redacted]\n");
  const Ended miss = run_parley({"call", "echo", "--replay", file});
  CHECK(miss.code == 2);
  CHECK_CONTAINS(miss.err, "nearest: ");

  const Ended live = run_against_server({"check", "--record", file}, {"2025-06-18"});
  CHECK(run_parley({"check", "--replay", file}).out == live.out);
}

TEST_CASE("a server is taken from a config file") {
  const TempFolder folder;
  const std::string file = folder / "mcp.json";
  const Json good = {{"command", program_path("cli-test-server")}, {"env", {{"API_TOKEN", "from-file"}}}};
  write_file(file, Json{{"mcpServers", {{"good", good}}}}.dump());
  CHECK(run_parley({"call", "secret", "--config", file}).out == "from-file\n");
  write_file(file, Json{{"mcpServers", {{"good", good}, {"bad", {}}}}}.dump());
  CHECK(run_parley({"call", "secret", "--config", file, "--server", "good", "-e", "API_TOKEN=ours"}).out == "ours\n");
  CHECK_CONTAINS(run_parley({"info", "--config", file}).err, R"(["good","bad"])");
  for (const char* name : {"bad", "none"}) CHECK(run_parley({"info", "--config", file, "--server", name}).code == 2);
}

TEST_CASE("a server that wants a token gives exit code 7, until a header or a login provides one") {
  Process server({"node", source_path("tests/cli/server/locked.mjs")});
  std::string url = server.await("\n");
  url.pop_back();
  const FreshUser user;
  const TempFolder& folder = user.folder;
  const auto run = [&](Words words) {
    words.insert(words.begin(), {"--url", url});
    return run_parley(words);
  };
  CHECK(run({"tools"}).code == 7);
  CHECK(run({"tools", "--header", "Authorization: Bearer wrong"}).code == 7);
  CHECK(
      run({"call", "whoami", "-H", "Authorization: Bearer open-sesame-0123456789", "--record", folder / "tape"}).code ==
      0);
  CHECK(run_parley({"call", "whoami", "--replay", folder / "tape"}).out == "you hold [redacted]\n");
  CHECK_CONTAINS(run({"login"}).out, "Logged in to locked");
  CHECK_CONTAINS(run({"tools"}).out, "whoami");
}

}  // namespace parley::test
