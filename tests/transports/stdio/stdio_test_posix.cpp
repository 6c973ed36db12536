// Real processes: the sample server, behind shell scripts that misbehave.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

using namespace std::literals;

/// Runs a script in which `serve` is the sample server and `greet` answers the probe and nothing more.
Endpoint shell(const std::string& script, SpawnOptions options = {}) {
  const std::string functions = R"(serve() { "$0" "$@"; }
    greet() { read -r probe; echo '{"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}}'; }
  )";
  return spawn("sh", {"-c", functions + script, program_path("sample-server")}, std::move(options));
}

std::string three(const Client& client) { return client.tools().call("add", {{"a", 1}, {"b", 2}}).text(); }

/// What a script writes to stderr before it serves.
std::string stderr_of(const std::string& script, SpawnOptions options = {}) {
  std::string text;
  connect(shell("{ " + script + "; } >&2; serve", std::move(options)),
          {.on_stderr = [&](std::string_view more) { text += more; }})
      .close();
  return text;
}

/// A FIFO that a script's descendants hold open. It reads as ended only when all of them are gone.
class Lifeline {
 public:
  Lifeline() {
    REQUIRE(::mkfifo(path().c_str(), 0600) == 0);
    reader_ = ::open(path().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  }
  Lifeline(const Lifeline&) = delete;
  ~Lifeline() { ::close(reader_); }

  [[nodiscard]] std::string hold() const { return "exec 9>'" + path() + "'; "; }
  [[nodiscard]] bool all_gone() const {
    pollfd ended{reader_, POLLIN, 0};
    return ::poll(&ended, 1, 10'000) == 1 && (ended.revents & POLLHUP) != 0;
  }

 private:
  [[nodiscard]] std::string path() const { return (folder_ / "lifeline").string(); }
  TempFolder folder_;
  int reader_ = -1;
};

TEST_CASE("banners, blank lines, CRLF and a BOM on stdout are tolerated") {
  Events<Diagnostic> diagnostics;
  const Client client =
      connect(shell(R"(printf '\357\273\277Starting up\r\n\r\n'; serve | sed -u 's/^/debug: /; s/$/\r/')"),
              {.on_diagnostic = diagnostics.sink()});
  CHECK(three(client) == "3");
  CHECK_CONTAINS(diagnostics.wait().message, "Starting up");
}

TEST_CASE("megabytes of stderr are drained, and a callback can have them all") {
  const std::string flood = "head -c 3000000 /dev/zero | tr '\\0' x";
  CHECK(stderr_of(flood).size() == 3'000'000);
  const auto error =
      thrown<ConnectionError>([&] { return connect(shell(flood + " >&2; echo last words >&2; exit 7")); });
  CHECK(error.facts().exit_code == 7);
  CHECK(error.facts().stderr_tail.size() == 4096);
  CHECK(error.facts().stderr_tail.ends_with("xlast words\n"));
}

TEST_CASE("a death in mid-call fails it at once, even while a grandchild holds the pipes") {
  const Lifeline lifeline;
  const Client client =
      connect(shell(lifeline.hold() + "greet; sleep 600 & read -r call; echo dying >&2; kill -SEGV $$"));
  const auto error = thrown<ConnectionError>([&] { return three(client); });
  CHECK(error.facts().signal == SIGSEGV);
  CHECK(error.facts().stderr_tail == "dying\n");
  CHECK(error.delivery() == Delivery::outcome_unknown);
  CHECK(lifeline.all_gone());
}

TEST_CASE("a reply that comes just before the exit is still read, even with no line break") {
  const Client client =
      connect(shell(R"(greet; read -r call; printf '{"jsonrpc":"2.0","id":2,"result":{"isError":true}}')"));
  CHECK(client.tools().call("t").is_error);
}

TEST_CASE("a server that closes stdout and lives on is ended") {
  const Lifeline lifeline;
  const Client client = connect(shell(lifeline.hold() + "greet; read -r call; exec >&-; sleep 600"));
  CHECK_CONTAINS(thrown<ConnectionError>([&] { return three(client); }).what(), "closed its stdout");
  CHECK(lifeline.all_gone());
}

TEST_CASE("closing leaves nothing behind") {
  for (const char* script : {"serve", "serve; sleep 600", "trap '' TERM; serve; sleep 600", "sleep 600 & serve",
                             "trap '' TERM; sleep 600 >/dev/null 2>&1 & serve"}) {
    INFO(std::string(script));
    const Lifeline lifeline;
    connect(shell(lifeline.hold() + script, {.grace = 50ms})).close();
    CHECK(lifeline.all_gone());
    CHECK(::waitpid(-1, nullptr, WNOHANG) == -1);
  }
}

TEST_CASE("closing is gentle first: the end of stdin, and then SIGTERM") {
  std::string text;
  const ClientOptions listening{.on_stderr = [&](std::string_view more) { text += more; }};
  connect(shell("serve; echo clean >&2", {.grace = 1h}), listening).close();
  connect(shell("trap 'echo term >&2; exit' TERM; greet; sleep 600 & wait", {.grace = 300ms}), listening).close();
  CHECK(text == "clean\nterm\n");
}

TEST_CASE("a connection that fails leaves nothing behind either") {
  const Lifeline lifeline;
  CHECK_THROWS_AS(connect(shell(lifeline.hold() + "greet; sleep 600", {.grace = 20ms}), {.require = {"prompts"}}),
                  CapabilityError);
  CHECK(lifeline.all_gone());
}

TEST_CASE("a command that cannot run gets an error that names the cause") {
  const TempFolder folder;
  write_file(folder / "plain", "#!/bin/sh\n");
  const auto why = [](const Endpoint& endpoint) {
    return std::string(thrown<ConnectionError>([&] { return connect(endpoint); }).what());
  };
  const SpawnOptions in_folder{.env = {{"PATH", folder.path().string()}}};
  const auto absent = thrown<ConnectionError>([&] { return connect(spawn("absent", {}, in_folder)); });
  CHECK(absent.what() == "cannot start \"absent\": no such program is in PATH"s);
  CHECK(absent.facts().search_path == folder.path().string());
  CHECK_CONTAINS(why(spawn("plain", {}, in_folder)), "plain is not executable");
  CHECK_CONTAINS(why(spawn((folder / "plain").string())), "Permission denied");
  CHECK_CONTAINS(why(spawn("sh", {}, {.cwd = (folder / "absent").string()})), "no folder");
  CHECK_THROWS_AS(spawn("sh", {"a\0b"s}), UsageError);
  CHECK_THROWS_AS(spawn("sh", {}, {.env = {{"A=B", "c"}}}), UsageError);
}

TEST_CASE("both sides write a large message at once") {
  const Client client = connect(shell("greet; head -c 5000000 /dev/zero | tr '\\0' x; echo; serve"));
  const std::string large(5'000'000, 'y');
  auto write = client.tools().call_async("write-note", {{"text", large}});
  auto read = client.request_async("resources/read", {{"uri", "note://today"}});
  CHECK(write.get().text() == "Written");
  CHECK((read.get()["contents"][0]["text"] == large));
}

TEST_CASE("a message over the limit fails its call, and the next one works") {
  const Client client =
      connect(shell(R"(greet; read -r call; printf '{"result":{"a":"'; head -c 3000000 /dev/zero | tr '\0' x
                                         echo '"},"jsonrpc":"2.0","id":2}'; serve)"),
              {.limits = {.message_bytes = 100'000}});
  CHECK(thrown<LimitError>([&] { return three(client); }).limit() == "message_bytes");
  CHECK(three(client) == "3");
  CHECK(thrown<LimitError>([&] {
          return client.tools().call("t", {{"a", std::string(100'000, 'x')}});
        }).limit() == "message_bytes");
}

TEST_CASE("a server that stops reading cannot make the queue grow without bound") {
  const Client client =
      connect(shell("greet; sleep 600", {.grace = 20ms}), {.limits = {.send_queue_bytes = 3'000'000}});
  const Json large = {{"a", std::string(1'000'000, 'x')}};
  for (int call = 0; call < 5; ++call) static_cast<void>(client.tools().call_async("t", large));
  CHECK(thrown<LimitError>([&] { return client.tools().call("t", large); }).limit() == "send_queue_bytes");
}

TEST_CASE("writing to a server that closed its stdin raises no SIGPIPE") {
  const Client client = connect(shell("greet; exec <&-; sleep 600", {.grace = 20ms}));
  CHECK_THROWS_AS(client.tools().call("t", {{"a", std::string(3'000'000, 'x')}}, {.timeout = 100ms}), TimeoutError);
}

TEST_CASE("a child gets an allowlist of the environment, its arguments as they are, and no stray descriptor") {
  ::setenv("PARLEY_TEST_UNLISTED", "hidden", 1);
  ::setenv("LC_PAPER", "C", 1);
  const std::string show = "printf %s \"$PARLEY_TEST_UNLISTED,$LC_PAPER,$ADDED\"";
  CHECK(stderr_of(show, {.env = {{"ADDED", "a b;$c"}}}) == ",C,a b;$c");
  CHECK(stderr_of(show, {.inherit_env = true}) == "hidden,C,");
  CHECK(stderr_of("pwd", {.cwd = "/"}) == "/\n");

  const int stray = ::fcntl(STDERR_FILENO, F_DUPFD, 7);
  CHECK(stderr_of("test -e /dev/fd/" + std::to_string(stray) + " || printf closed") == "closed");
  ::close(stray);
}

TEST_CASE("pings are answered and notifications read while no call is in flight") {
  Events<std::string> echoed;
  const Client client = connect(
      shell(R"(read -r hello; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25"}}'; read -r done
               echo '{"jsonrpc":"2.0","id":"p","method":"ping"}'; read -r pong; echo "$pong" >&2; serve)"),
      {.revision = Revision::v2025_11_25, .on_stderr = [&](std::string_view text) { echoed.add(std::string(text)); }});
  CHECK(Json::parse(echoed.wait()) == Json{{"jsonrpc", "2.0"}, {"id", "p"}, {"result", {}}});
}

TEST_CASE("a process that has yet to read the probe is not taken for a legacy one") {
  Events<std::string> sent;
  const auto note_method = [&](Direction direction, std::string_view message) {
    if (direction == Direction::sent) sent.add(std::string(Json::parse(message)["method"].as_string()));
  };
  connect(shell("sleep 2.2; serve"), {.on_trace = note_method}).close();
  CHECK(sent.all() == std::vector<std::string>{"server/discover"});
}

TEST_CASE("a server that exits on the probe, and one that dies later, are started again") {
  const TempFolder folder;
  const Client legacy = connect(shell("test -e seen || { touch seen; read -r probe; exit 1; }; serve 2025-06-18",
                                      {.cwd = folder.path().string()}));
  CHECK(legacy.revision() == Revision::v2025_06_18);

  const Client modern = connect(
      shell("test -e died || { touch died; greet; read -r call; exit 1; }; serve", {.cwd = folder.path().string()}));
  CHECK_THROWS_AS(three(modern), ConnectionError);
  CHECK(three(modern) == "3");
}

TEST_CASE("threads spawn at the same time") {
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      for (int round = 0; round < 5; ++round)
        right += three(connect(spawn(program_path("sample-server")))) == "3" ? 1 : 0;
    });
  threads.clear();
  CHECK(right == 20);
}

}  // namespace
}  // namespace parley::test
