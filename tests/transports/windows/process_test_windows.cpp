// Real processes on Windows.
#include <algorithm>
#include <random>
#include <thread>

#include "parley/config.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "transports/stdio/launch_windows.hpp"

namespace parley::test {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using Words = std::vector<std::string>;

std::string server() { return path_to_utf8(fs::absolute(program_path("windows-test-server")).make_preferred()); }
Json start_of(const Endpoint& endpoint) { return connect(endpoint).request("start"); }
Words arguments_of(const Endpoint& endpoint) { return from_json<Words>(start_of(endpoint)["arguments"]); }

std::string refusal(const Endpoint& endpoint) {
  const auto error = thrown<ConnectionError>([&] { return connect(endpoint); });
  CHECK(error.delivery() == Delivery::not_sent);
  return error.what();
}

/// A process that a reply names, which is running now.
class Watched {
 public:
  explicit Watched(const Json& reply)
      : process_(::OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(reply["pid"].as_int()))) {
    REQUIRE(::WaitForSingleObject(process_.get(), 0) == WAIT_TIMEOUT);
  }
  [[nodiscard]] bool ends() const { return ::WaitForSingleObject(process_.get(), 10'000) == WAIT_OBJECT_0; }

 private:
  internal::OwnedHandle process_;
};

/// A folder like Node's, where `launcher.cmd` passes its arguments on, beside a `launcher` for other shells.
struct Launcher {
  Launcher() {
    fs::create_directory(folder);
    write_file(folder / "launcher", "#!/bin/sh\n");
    write_file(folder / "launcher.cmd", "@\"" + server() + ".exe\" %*\r\n");
  }
  [[nodiscard]] Endpoint with(const Words& arguments) const {
    return spawn("launcher", arguments,
                 {.env = {{"path", "C:\\absent;;\"" + path_to_utf8(folder) + '"'}}, .grace = 50ms});
  }

  TempFolder temp;
  fs::path folder = temp.path() / u8"Program Files é";
};

TEST_CASE("arguments arrive as they were given") {
  Words words{"", "a b", "q\"x", "end\\", "a b\\", "\\\\\"", "\t", "a\nb", "*", "%PATH%", "&|<>^", "é日本語😀"};
  std::mt19937 random(1);
  for (int count = 0; count < 500; ++count) {
    std::string& word = words.emplace_back(random() % 9, ' ');
    for (char& c : word) c = "a \\\"\t"[random() % 5];
  }
  CHECK(arguments_of(spawn(server(), words)) == words);
}

TEST_CASE("a .cmd launcher is found through PATH and PATHEXT, and its arguments stay text") {
  const Launcher launcher;
  const Words words{"-y", "@scope/name", "",       "a b",     "a&b",       "a|b",    "<a>",
                    "^",  "(a)",         "!PATH!", "a=b;c,d", "C:\\a b\\", "é日本語"};
  CHECK(arguments_of(launcher.with(words)) == words);
  CHECK_CONTAINS(refusal(launcher.with({"\"&echo"})), "argument 1");
  CHECK_CONTAINS(refusal(launcher.with({"a", "%PATH%"})), "argument 2");
  CHECK_CONTAINS(refusal(launcher.with({std::string(8200, 'a')})), "longer than 8191");

  const std::string folder = path_to_utf8(launcher.folder);
  CHECK(arguments_of(spawn("./LAUNCHER.CMD", {"a&b"}, {.cwd = folder})) == Words{"a&b"});
  CHECK_CONTAINS(refusal(spawn("./launcher.cmd. ", {"a&b"}, {.cwd = folder})), "there is no .exe");
  CHECK_CONTAINS(refusal(spawn("launcher", {}, {.cwd = folder})), "no such program is in PATH");
  CHECK_CONTAINS(refusal(spawn("launcher", {}, {.env = {{"PATH", folder}, {"PATHEXT", ".EXE"}}})), "no such program");
}

TEST_CASE("a command that cannot run gets an error that names the cause") {
  const TempFolder temp;
  write_file(temp / "text.exe", "not a program");
  CHECK_CONTAINS(refusal(spawn(path_to_utf8(temp / "text.exe"))), "cannot start");
  CHECK_CONTAINS(refusal(spawn(server(), {}, {.cwd = "C:\\absent"})), "there is no folder");
  CHECK_CONTAINS(refusal(spawn(server(), {"\xFF"})), "UTF-8");
  CHECK_CONTAINS(refusal(spawn(server(), {std::string(33'000, 'a')})), "longer than 32766");
}

TEST_CASE("the folder and the environment are Unicode, and names of variables ignore case") {
  const Launcher launcher;
  CHECK(start_of(spawn(server(), {}, {.cwd = path_to_utf8(launcher.folder)}))["cwd"].as_string() ==
        path_to_utf8(launcher.folder));
  REQUIRE(::SetEnvironmentVariableW(L"Parley_Secret", L"\u65E5"));
  const auto secrets = [](const SpawnOptions& options) {
    Words entries = from_json<Words>(start_of(spawn(server(), {}, options))["environment"]);
    std::erase_if(entries, [](const std::string& entry) { return ::_strnicmp(entry.c_str(), "parley_secret", 13); });
    return entries;
  };
  CHECK(secrets({}).empty());
  CHECK(secrets({.inherit_env = true}) == Words{"Parley_Secret=日"});
  CHECK(secrets({.env = {{"parley_secret", "é"}}, .inherit_env = true}) == Words{"parley_secret=é"});
}

TEST_CASE("a config file has a Unicode name, and expands Unicode variables") {
  const Launcher launcher;
  REQUIRE(::_wputenv(L"PARLEY_WORD=\u65E5") == 0);
  write_file(launcher.folder / "mcp.json", R"({"mcpServers": {"a": {"command": "${PARLEY_WORD}"}}})");
  CHECK(load_config(path_to_utf8(launcher.folder / "mcp.json")).servers.at(0).command == "日");
}

TEST_CASE("the host's own handles are not inherited") {
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  const internal::OwnedHandle event(::CreateEventW(&inheritable, TRUE, FALSE, nullptr));
  connect(spawn(server())).request("signal", {{"handle", reinterpret_cast<std::intptr_t>(event.get())}});
  CHECK(::WaitForSingleObject(event.get(), 0) == WAIT_TIMEOUT);
}

TEST_CASE("large and small messages go both ways at once") {
  const Client client = connect(spawn(server()));
  std::vector<std::pair<std::string, Call<Json>>> calls;
  for (const std::size_t size : {5'000'000U, 1U, 65'536U, 1'048'576U, 2U}) {
    const std::string text = std::string(size, 'x') + "é\r\n\x1A";
    calls.emplace_back(text, client.request_async("echo", {{"text", text}}));
  }
  for (auto& [text, call] : calls) CHECK((call.get()["text"].as_string() == text));
}

TEST_CASE("a death in mid-call fails it, with the last words, even while a grandchild holds the pipes") {
  const Client client = connect(spawn(server()));
  const Watched grandchild(client.request("sleeper"));
  const auto error = thrown<ConnectionError>([&] { return client.request("die"); });
  CHECK(error.facts().exit_code == 7);
  CHECK(error.facts().stderr_tail.ends_with("xlast words"));
  CHECK(error.delivery() == Delivery::outcome_unknown);
  CHECK(grandchild.ends());
}

TEST_CASE("no reply is lost when the thread that last drove the connection ends") {
  const Client client = connect(spawn(server()));
  for (int round = 0; round < 1000; ++round) {
    std::optional<Call<void>> second;
    std::thread([&] {
      client.ping();
      second = client.ping_async({.timeout = 20s});
    }).join();
    REQUIRE_NOTHROW(second->get());
  }
}

TEST_CASE("a flood that outruns its callback waits, and loses nothing") {
  constexpr std::uint64_t lines = 30'000;
  Events<Diagnostic> diagnostics;
  Events<bool> complete;
  std::uint64_t next = 0;
  ClientOptions options{.on_diagnostic = diagnostics.sink(), .limits = {.callback_queue_bytes = 4 << 20}};
  options.on_other_notification = [&](std::string_view /*method*/, const Json& params) {
    // Slower than reading, whatever the build.
    Json copy = params;
    for (int round = 0; round < 30; ++round) copy = Json::parse(copy.dump());
    if (copy["number"] == next && ++next == lines) complete.add(true);
  };
  const Client client = connect(spawn(server()), options);
  client.request("count", {{"to", lines}});
  REQUIRE(diagnostics.size() == 0);
  CHECK(complete.wait());
}

TEST_CASE("closing is gentle first") {
  std::string text;
  connect(spawn(server(), {}, {.grace = 1h}), {.on_stderr = [&](std::string_view more) { text += more; }}).close();
  CHECK(text == "clean");
}

TEST_CASE("closing leaves nothing behind") {
  const Launcher launcher;
  for (const Endpoint& endpoint : {spawn(server(), {}, {.grace = 50ms}), spawn(server(), {"--linger"}, {.grace = 50ms}),
                                   launcher.with({"--linger"})}) {
    Client client = connect(endpoint);
    const Watched child(client.request("start"));
    const Watched grandchild(client.request("sleeper"));
    client.close();
    CHECK(child.ends());
    CHECK(grandchild.ends());
  }
}

}  // namespace
}  // namespace parley::test
