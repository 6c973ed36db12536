// A server that misbehaves, beside one that does not. Each flood lasts until the test ends it, so a test that waits for
// the healthy server, or for a timeout, ends only if the flood holds up neither.
#include <filesystem>
#include <latch>
#include <thread>

#include "parley/testing/fake_server.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

using namespace std::chrono_literals;
using testing::FakeRequest;
using testing::FakeServer;

Endpoint stdio_server() { return spawn(program_path("test-stress-server")); }

void use_in_every_way(const Client& healthy) {
  CHECK(healthy.tools().call("echo", {{"n", 1}}).structured_content == Json{{"n", 1}});
  CHECK_THROWS_AS(healthy.tools().call("stall", {}, {.timeout = 5ms}), TimeoutError);
  Events<bool> outcomes;
  healthy.ping_async().then([&](const Outcome<void>& outcome) { outcomes.add(static_cast<bool>(outcome)); });
  CHECK(outcomes.wait());
}

/// Tool "babble" of the noisy server logs until its call is given up.
void check_beside_flood(const Endpoint& noisy_server) {
  const Client healthy = connect(stdio_server());
  std::atomic<bool> heard = false;
  const Client noisy = connect(noisy_server);
  const Subscription log = noisy.logging().watch([&](const LogMessage& /*entry*/) {
    if (!heard.exchange(true)) heard.notify_all();
  });
  auto babbling = noisy.tools().call_async("babble");
  heard.wait(false);
  use_in_every_way(healthy);
  CHECK(!babbling.ready());
  babbling.cancel();
  CHECK_THROWS_AS(babbling.get(), CancelledError);
  CHECK_THROWS_AS(noisy.tools().call("babble", {}, {.timeout = 50ms}), TimeoutError);
}

const Json log_entry = {
    {"jsonrpc", "2.0"}, {"method", "notifications/message"}, {"params", {{"level", "info"}, {"data", 1}}}};

TEST_CASE("a flood over stdio holds up neither a neighbour nor its own timeout") { check_beside_flood(stdio_server()); }

TEST_CASE("a flood over HTTP holds up neither a neighbour nor its own timeout") {
  for (const Era era : {Era::modern, Era::legacy}) {
    std::atomic<bool> over = false;
    const MockHttp server(era, [&](Visit& visit) {
      const Json capabilities = {{"tools", {}}, {"logging", {}}};
      if (visit.what() == "server/discover" && era == Era::modern)
        visit.result({{"supportedVersions", Json::array({"2026-07-28"})}, {"capabilities", capabilities}});
      if (visit.what() == "initialize")
        visit.result({{"protocolVersion", "2025-11-25"}, {"capabilities", capabilities}});
      if (visit.what() != "tools/call") return;
      std::string events;
      for (int count = 0; count < 1000; ++count) events += "data: " + log_entry.dump() + "\n\n";
      visit.open_events();
      while (!over) visit.send(events);
    });
    check_beside_flood(dial(server.url()));
    over = true;
  }
}

TEST_CASE("a flood that outruns its callback waits, and loses nothing") {
  constexpr std::uint64_t lines = 100'000;
  Events<Diagnostic> diagnostics;
  const Client client =
      connect(stdio_server(), {.on_diagnostic = diagnostics.sink(), .limits = {.callback_queue_bytes = 16 << 20}});
  std::uint64_t next = 0;
  Events<bool> complete;
  const Subscription log = client.logging().watch([&](const LogMessage& entry) {
    // Slower than reading, whatever the build.
    for (int copy = 0; copy < 3; ++copy) next += Json::parse(log_entry.dump()).empty() ? 1U : 0U;
    if (entry.data == next && ++next == lines) complete.add(true);
  });
  client.tools().call("count", {{"to", lines}});
  REQUIRE(diagnostics.size() == 0);
  CHECK(complete.wait());
}

TEST_CASE("a callback that waits for a reply behind a flood gets it") {
  Events<Diagnostic> diagnostics;
  const Client client =
      connect(stdio_server(), {.on_diagnostic = diagnostics.sink(), .limits = {.callback_queue_bytes = 1 << 20}});
  std::once_flag first;
  const Subscription log =
      client.logging().watch([&](const LogMessage& /*entry*/) { std::call_once(first, [&] { client.ping(); }); });
  client.tools().call("count", {{"to", 20'000}});
  CHECK(diagnostics.wait().kind == DiagnosticKind::callbacks_dropped);
}

TEST_CASE("a small compressed stream that inflates to a flood holds up neither a neighbour nor its own timeout") {
  const char* const make = "process.stdout.write(zlib.gzipSync(Buffer.alloc(8e7, 'data:1\\n\\n')))";
  const std::string compressed = Process({"node", "-e", make}).finish().out;
  REQUIRE(compressed.size() > 100'000);
  Events<bool> sent;
  const MockHttp server(Era::modern, [&](Visit& visit) {
    if (visit.what() != "tools/call") return;
    visit.open_events("text/event-stream\r\nContent-Encoding: gzip");
    visit.send(compressed);
    sent.add(true);
    visit.hang();
  });
  const Client healthy = connect(stdio_server());
  const Client noisy = connect(dial(server.url()));
  auto flooded = noisy.tools().call_async("echo", {}, {.timeout = 500ms});
  sent.wait();
  use_in_every_way(healthy);
  CHECK_THROWS_AS(flooded.get(), TimeoutError);
}

TEST_CASE("a transport that never returns holds up no neighbour, however many there are") {
  const Client healthy = connect(stdio_server());
  const std::size_t count = std::thread::hardware_concurrency() + 4;
  Events<int> stuck;
  Events<int> released;
  FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "stick"}, [&](const FakeRequest& call) {
    stuck.add(0);
    released.wait();
    call.reply({});
  });
  std::vector<Client> clients;
  while (clients.size() < count) clients.push_back(connect(server.endpoint()));
  // The second call of a burst is left to a worker. Should it go out at once after all, it must not be on this thread.
  std::vector<std::jthread> starters;
  starters.reserve(count);
  for (const Client& client : clients) {
    starters.emplace_back([&] {
      static_cast<void>(client.ping_async());
      client.tools().call_async("stick").then([](const auto& /*outcome*/) {});
    });
  }
  stuck.wait(count);
  use_in_every_way(healthy);
  released.add(0);
}

TEST_CASE("one client's callbacks take a bounded number of threads, and keep no other client's waiting") {
  constexpr int callbacks = 2000;
  const Client healthy = connect(stdio_server());
  Events<int> entered;
  Events<int> released;
  std::latch finished(callbacks);
  const Client busy = connect(stdio_server());
  for (int call = 0; call < callbacks; ++call) {
    busy.ping_async().then([&](const auto& /*outcome*/) {
      entered.add(0);
      released.wait();
      busy.ping();
      finished.count_down();
    });
  }
  entered.wait(32);
  use_in_every_way(healthy);
  busy.ping();
  CHECK(entered.size() == 32);
  released.add(0);
  finished.wait();
  CHECK(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) <
        48 + std::thread::hardware_concurrency());
}

}  // namespace
}  // namespace parley::test
