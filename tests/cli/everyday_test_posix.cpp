// The shell, every server at once, answers, help, and advice.
#include "cli/help.hpp"
#include "cli/values.hpp"
#include "tests/cli/command.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

/// What bash offers after these words, the last of which is being typed.
std::string bash_offers(const std::string& words) {
  const std::string script = "source <(\"$0\" completion bash); COMP_WORDS=(parley " + words +
                             "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _parley; printf %s \"${COMPREPLY[*]}\"";
  return Process({"bash", "-c", script, program_path("parley")}).finish().out;
}

}  // namespace

TEST_CASE("a line is split as a shell would, except that JSON stays as it is") {
  CHECK(cli::split_words("\xEF\xBB\xBF call a\\ b='c \"d' e=\"\\\"\\n\" '' x#y # note\r") ==
        Words{"call", "a b=c \"d", "e=\"\\n", "", "x#y"});
  CHECK(cli::split_words(R"(--args {"a": ["}\"", 1]} list=["it's", 2] $HOME)") ==
        Words{"--args", R"({"a": ["}\"", 1]})", R"(list=["it's", 2])", "$HOME"});
  for (const char* line : {"a 'b", "a \"b\\\"", "a={\"b\": [1}"})
    thrown<UsageError>([&] { return cli::split_words(line); });
}

TEST_CASE("the shell runs every line on one connection, and exits with the first failure") {
  const Ended ended =
      run_parley({"shell", "--trace", "--", program_path("cli-test-server")},
                 "call echo count=1\r\n\n# A comment\ncall refuse\ncall ask --answer zip=007\ncall ask\n"
                 "check\ninfo --url x\nread note://today --json");
  CHECK(ended.code == 6);
  CHECK(ended.err.find("server/discover") == ended.err.rfind("server/discover"));
  for (const char* part : {"{\"count\":1}\n", "\"zip\":\"007\"", "decline", "{\"contents\":"})
    CHECK_CONTAINS(ended.out, part);
  for (const char* part : {"not today", "check does not run inside", "--url cannot be given"})
    CHECK_CONTAINS(ended.err, part);

  const Ended crashed =
      run_parley({"shell", "--", program_path("cli-test-server"), "2025-11-25"}, "call die\ncall echo\nexit\ninfo\n");
  CHECK(crashed.out == "{}\n");
  CHECK_CONTAINS(crashed.err, "this is a new one");
}

TEST_CASE("at a terminal, Ctrl-C ends a command and not the shell") {
  Process shell(parley_with({"shell"}), true);
  shell.await("test-server> ");
  for (int times = 0; times < 2; ++times) {
    shell.type("call hang\n");
    shell.await("25%");
    shell.type("\x03");
    shell.await("test-server> ");
  }
  shell.type("half a line\x03");
  shell.await("test-server> ");
  shell.type("read note://today\n");
  shell.await("and bright");
  shell.type("\x04");
  CHECK(shell.finish().code == 0);
}

TEST_CASE("--all runs a command for every server in use, and one failure spoils no other") {
  const TempFolder folder;
  const std::string file = folder / "mcp.json";
  const Json sound = {{"command", program_path("cli-test-server")}};
  const Json leaky = {
      {"command", "sh"}, {"args", Json::array({"-c", "echo $API_TOKEN >&2"})}, {"env", {{"API_TOKEN", "hush-hush"}}}};
  write_file(file,
             Json{{"mcpServers",
                   {{"one", sound}, {"off", Json(sound).set("disabled", true)}, {"broken", leaky}, {"two", sound}}}}
                 .dump());
  const Ended ended = run_parley({"prompts", "--config", file, "--all"});
  CHECK(ended.code == 4);
  CHECK(ended.out == "one\tgreet\twho\t\ntwo\tgreet\twho\t\n");
  CHECK_CONTAINS(ended.err, "broken: [redacted]");

  CHECK_CONTAINS(run_parley({"tools", "--config", file, "--all", "-H", "Key: 1"}).err, "--header is for one server");
  const std::string lines = run_parley({"info", "--config", file, "--all", "--json"}).out;
  CHECK(std::ranges::count(lines, '\n') == 3);
  CHECK_CONTAINS(lines, R"({"server":"broken","exit":4,"error":{"kind":"connection")");
  CHECK(run_parley({"check", "--config", file, "--all", "--junit", folder / "report"}).code == 4);
  CHECK_CONTAINS(read_file(folder / "report"), R"(tests="3" failures="1")");
}

TEST_CASE("answers and roots come from the command line") {
  CHECK_CONTAINS(run_against_server({"call", "ask", "--answer", "zip=01234", "--answer", "seats=2"}).out,
                 R"("seats":2,"zip":"01234")");
  CHECK_CONTAINS(run_against_server({"call", "ask", "--answer", R"({"zip": "7"})"}, {"2025-11-25"}).out,
                 R"("zip":"7")");
  CHECK_CONTAINS(run_against_server({"call", "ask", "--answer", "cancel"}).out, "cancel");
  CHECK_CONTAINS(run_against_server({"call", "ask", "--answer", "zipp=1"}).err, "Did you mean \"zip\"?");
  CHECK(run_against_server({"call", "ask", "--answer", "yes"}).code == 2);
  CHECK_CONTAINS(run_parley({"call", "get-roots-list", "--root", "/a b", "--", "node",
                             source_path("tests/peers/modern_server.mjs")})
                     .out,
                 "file:///a%20b");
}

TEST_CASE("a server that logs without declaring it gives one warning, and its log can be assumed") {
  const Words chatty{"2025-11-25", "chatty"};
  CHECK(std::ranges::count(run_against_server({"call", "chat"}, chatty).err, '\n') == 1);
  CHECK_CONTAINS(run_against_server({"call", "chat", "--log", "info"}, chatty).err, "pass --assume logging");
  const TempFolder folder;
  write_file(
      folder / "steps",
      R"({"parleyRun": 2, "steps": [{"call": "chat", "expect": {"notifications": ["notifications/message"]}}]})");
  const Ended refused = run_against_server({"run", folder / "steps"}, chatty);
  CHECK_CONTAINS(refused.out, "pass --assume logging");
  CHECK(refused.err == "");
  const Ended assumed = run_against_server({"run", folder / "steps", "--log", "info", "--assume", "logging"}, chatty);
  CHECK(assumed.code == 0);
  CHECK_CONTAINS(assumed.err, "[info] hi\n[info] hi\n");
}

TEST_CASE("a dash is stdout") {
  CHECK(run_against_server({"read", "note://today", "-o", "-"}).out == "Dry\r\nand bright");
  CHECK(run_against_server({"snapshot", "-o", "-"}).out == run_against_server({"snapshot"}).out);
  CHECK(run_against_server({"snapshot", "-o", "-", "--json"}).code == 2);
}

TEST_CASE("a message advises only what fits") {
  const auto check_advice = [](const Ended& ended, const char* given, const char* withheld) {
    CHECK_CONTAINS(ended.err, given);
    CHECK_MESSAGE(!contains(ended.err, withheld), ended.err);
  };
  check_advice(run_against_server({"require", "resources.subscrib"}), "Did you mean \"resources.subscribe\"?",
               "assume");
  check_advice(run_against_server({"require", "resources.listChanged"}), "did not declare", "Did you mean");
  check_advice(run_parley({"prompts", "--", "node", peer_script("server-memory-2024")}), "pass --assume prompts", "`");
  const std::string url = "http://127.0.0.1/mcp?key=hush";
  for (const Words& words :
       std::vector<Words>{{url}, {"info", url}, {"tools", url}, {"call", "echo", url}, {"info", "--", url}})
    check_advice(run_parley(words), "after --url", "hush");
  check_advice(run_parley({"read", url}), "name a server", "after --url");
  check_advice(run_parley({"tools", "mcp.json"}), "after --config", "command line");
  check_advice(run_parley({"tools", "npx", "-y", "server"}), "goes after --", "Did you mean");
  check_advice(run_parley({"tools", "--jsn"}), "Did you mean", "goes after --");
  check_advice(run_parley({"read"}), "read takes URI", "goes after --");
}

TEST_CASE("each command has help, an example that parses, and its place in the manual page") {
  const TempFolder folder;
  write_file(folder / "parley.1", run_parley({"manual"}).out);
  const Ended page = Process({"groff", "-man", "-ww", "-Tascii", "-P-cbou", folder / "parley.1"}).finish();
  CHECK(page.err == "");
  for (const cli::Command& command : cli::commands()) {
    const std::string name(command.name);
    INFO(name);
    CHECK(run_parley({name == "help" ? name : "help", name}).out == cli::command_help(command));
    CHECK_CONTAINS(page.out, cli::synopsis(command));
    CHECK_CONTAINS(bash_offers("''"), name);
    if (!command.example.empty())
      CHECK_NOTHROW(
          cli::parse_invocation(cli::split_words(command.example.substr(0, command.example.find_first_of("|>")))));
  }
  for (const cli::OptionHelp& option : cli::option_table()) {
    CHECK_CONTAINS(page.out, option.synopsis());
    for (const std::string& name : option.commands)
      CHECK(std::ranges::count(cli::commands(), name, &cli::Command::name) == 1);
  }
  CHECK_CONTAINS(run_parley({"run", "--help"}).out, "--repeat N");
  CHECK(!contains(run_parley({"call", "-h"}).out, "--repeat"));
}

TEST_CASE("bash completes commands, their own options, and values") {
  CHECK(bash_offers("--timeout 5 temp") == "templates");
  CHECK(bash_offers("run --repe") == "--repeat");
  CHECK(bash_offers("call --repe") == "");
  CHECK(bash_offers("info --revision 2024") == "2024-11-05");
  CHECK(bash_offers("info --log = w") == "warning");
  CHECK(bash_offers("completion ''") == "bash zsh");
}

TEST_CASE("zsh completes them too") {
  const TempFolder folder;
  write_file(folder / "_parley", run_parley({"completion", "zsh"}).out);
  Process zsh({"env", "TERM=xterm", "HOME=" + folder.path().string(), "zsh", "-f"}, true);
  zsh.type("fpath=(~ $fpath); autoload compinit; compinit -u -D; parley() { echo \"<$*>\"; }; PS1=ready$((6*7))\n");
  zsh.await("ready42");
  zsh.type("parley ru\t~/_p\t--repe\t3 --revision=2024\t-- zs\t\n");
  zsh.await("<run " + (folder / "_parley").string() + " --repeat=3 --revision=2024-11-05 -- zs");
}

}  // namespace parley::test
