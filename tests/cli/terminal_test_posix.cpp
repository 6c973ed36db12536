#include <csignal>
#include <fstream>
#include <sstream>

#include "cli/text.hpp"
#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

Words on_xterm(Words words, const char* no_color = "") {
  words.insert(words.begin(), {"env", "TERM=xterm", std::string("NO_COLOR=") + no_color});
  return words;
}

}  // namespace

TEST_CASE("a terminal gets an aligned table that fits, in colour unless NO_COLOR is set") {
  CHECK_CONTAINS(Process(on_xterm(parley_with({"tools"})), true).finish().out, "\x1b[1mecho\x1b[0m");
  const std::string plain = Process(on_xterm(parley_with({"tools"}), "1"), true).finish().out;
  CHECK(!contains(plain, "\x1b"));
  CHECK_CONTAINS(plain, "TOOL      ARGUMENTS      DESCRIPTION\r\necho      [zip] [count]  Returns its");
  std::istringstream lines(plain);
  for (std::string line; std::getline(lines, line, '\r'); lines.ignore()) CHECK(cli::columns_of(line) <= 80);
}

TEST_CASE("a form is filled in at the terminal, in both eras") {
  for (const char* revision : {"2025-11-25", "2026-07-28"}) {
    Process process(on_xterm(parley_with({"call", "ask"}, {revision})), true);
    const std::vector<std::pair<const char*, const char*>> dialogue = {
        {"Answer? [Y/n] ", "\n"}, {"required): ", "\n"}, {"required): ", "01234\n"}, {"(integer): ", "12\n"},
        {"(integer): ", "2\n"},   {"(y/n): ", "y\n"},    {"[\"second\"]: ", "\n"}};
    for (const auto& [question, answer] : dialogue) {
      process.await(question);
      process.type(answer);
    }
    CHECK_CONTAINS(process.finish().out,
                   R"({"action":"accept","content":{"class":"second","seats":2,"window":true,"zip":"01234"}})");
  }
}

TEST_CASE("a question can be declined, dismissed or interrupted") {
  for (const auto& [keys, shown] : {std::pair("n\n", "\"decline\""), {"\x04", "\"cancel\""}, {"\x03", "cancelled"}}) {
    Process process(on_xterm(parley_with({"call", "ask"})), true);
    process.await("Answer?");
    process.type(keys);
    CHECK_CONTAINS(process.finish().out, shown);
  }
}

TEST_CASE("a question that is still open does not keep the command from ending") {
  const TempFolder folder;
  write_file(folder / "steps", R"([{"call": "ask_and_leave"}])");
  Process process(on_xterm(parley_with({"run", folder / "steps"}, {"2025-11-25", "hasty"})), true);
  CHECK_CONTAINS(process.finish().out, "1 passed");
}

TEST_CASE("a page is shown in full, and opened only with consent") {
  for (const bool consent : {false, true}) {
    Words words = on_xterm(parley_with({"call", "pay"}, {"2026-07-28", "web"}));
    words.insert(words.begin() + 1, "BROWSER=true");
    Process process(words, true);
    process.await("http://127.0.0.1/pay");
    process.await("Open this page? [y/N] ");
    process.type(consent ? "y\n" : "\n");
    if (consent) {
      process.await("Press Enter");
      process.type("\n");
    }
    CHECK_CONTAINS(process.finish().out, consent ? R"({"action":"accept"})" : R"({"action":"decline"})");
  }
}

TEST_CASE("a config file's password is asked for, and not shown as it is typed") {
  const TempFolder folder;
  const Json server = {{"command", program_path("cli-test-server")}, {"env", {{"API_TOKEN", "${input:key}"}}}};
  const Json input = {{"id", "key"}, {"type", "promptString"}, {"description", "Your key"}, {"password", true}};
  std::ofstream(folder / "mcp.json") << Json{{"servers", {{"s", server}}}, {"inputs", Json::array({input})}};
  Process process(
      on_xterm({program_path("parley"), "call", "secret", "--config", folder / "mcp.json", "--server", "s"}), true);
  process.await("Your key");
  process.await(": ");
  process.type("swordfish\n");
  const std::string shown = process.finish().out;
  CHECK_CONTAINS(shown, "swordfish");
  CHECK(shown.find("swordfish") == shown.rfind("swordfish"));
}

TEST_CASE("a progress bar shows, and Ctrl-C cancels the call on the wire") {
  Process process(on_xterm(parley_with({"call", "hang", "--trace"})), true);
  process.await("[######------------------]  25%");
  process.type("\x03");
  const Ended ended = process.finish();
  CHECK(ended.code == 128 + SIGINT);
  CHECK_CONTAINS(ended.out, "notifications/cancelled");
}

TEST_CASE("SIGTERM leaves no child, whether it comes while connecting or during a call") {
  // The shell outlives the server, and would outlive the command.
  const std::string script = "echo $$ > \"$0\"; \"$@\"; exec sleep 60";
  for (const auto& [trait, sign] : {std::pair("mute", "\"initialize\""), {"", "notifications/progress"}}) {
    const TempFolder folder;
    Process process({program_path("parley"), "call", "hang", "--trace", "--revision", "2025-11-25", "--", "sh", "-c",
                     script, folder / "id", program_path("cli-test-server"), "2025-11-25", trait});
    process.await(sign);
    process.signal(SIGTERM);
    CHECK(process.finish().code == 128 + SIGTERM);
    CHECK(kill(std::stoi(read_file(folder / "id")), 0) == -1);
  }
}

}  // namespace parley::test
