// These use the real loop and its threads.
#include <thread>

#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

FakeServer echo_server(Revision revision = latest_revision) {
  FakeServer server = obliging_server(revision, every_capability());
  server.tool({.name = "echo"}, [](const FakeRequest& call) { call.reply_text(call.arguments()["text"].as_string()); });
  server.tool({.name = "steps"}, [](const FakeRequest& call) {
    for (int step = 0; step < 100; ++step) call.progress(step);
    call.reply({});
  });
  server.tool({.name = "ask"}, [](const FakeRequest& call) {
    call.ask("roots/list", {}, [](const FakeRequest& resumed, const Json& answer) {
      resumed.reply_text(answer["roots"][0]["uri"].string_or(""));
    });
  });
  return server;
}

/// A coroutine that nobody waits for.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Detached await_twice(Tools tools, Events<std::string>& out) {
  auto first = tools.call_async("echo", {{"text", "awaited"}});
  const ToolResult result = co_await first;
  auto second = tools.call_async("absent");
  try {
    co_await second;
  } catch (const RpcError&) {
    out.add(result.text());
  }
}

TEST_CASE("many threads share a client, and each gets its own results") {
  const Client client = connect(echo_server().endpoint());
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread)
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 100; ++round) {
        const std::string text = std::to_string(thread * 1000 + round);
        auto early = client.tools().call_async("echo", {{"text", text + "a"}});
        right +=
            client.tools().call("echo", {{"text", text}}).text() == text && early.get().text() == text + "a" ? 1 : 0;
      }
    });
  threads.clear();
  CHECK(right == 800);
}

TEST_CASE("then and co_await deliver values and errors with nobody waiting") {
  Events<std::string> out;
  const Client client = connect(echo_server().endpoint());
  client.tools()
      .call_async("echo", {{"text", "then"}})
      .then([&, owned = std::make_unique<int>()](Outcome<ToolResult> outcome) {
        out.add(outcome.get().text() + client.tools().call("echo", {{"text", " again"}}).text());
      });
  CHECK(out.wait(1) == "then again");
  client.tools().call_async("absent").then(
      [&](const Outcome<ToolResult>& outcome) { out.add(outcome ? "value" : "error"); });
  CHECK(out.wait(2) == "error");
  await_twice(client.tools(), out);
  CHECK(out.wait(3) == "awaited");
}

TEST_CASE("calls that nobody waits for are still sent") {
  const FakeServer server = echo_server();
  const Client client = connect(server.endpoint());
  for (int call = 0; call < 5; ++call) static_cast<void>(client.tools().call_async("t"));
  CHECK(server.wait_for("tools/call", 5)["params"]["name"] == "t");
}

TEST_CASE("progress comes in order, and before the result") {
  Events<int> seen_at_result;
  const Client client = connect(echo_server().endpoint());
  int seen = 0;
  const CallOptions counting{.on_progress = [&](const Progress& step) { seen += step.progress == seen % 100 ? 1 : 0; }};
  client.tools().call("steps", {}, counting);
  CHECK(seen == 100);
  client.tools().call_async("steps", {}, counting).then([&](const auto&) { seen_at_result.add(seen); });
  CHECK(seen_at_result.wait() == 200);
}

TEST_CASE("a handler may make blocking calls on its own client") {
  for (const Revision revision : both_eras) {
    std::optional<Client> client;
    const auto roots = [&](const RootsRequest&) {
      return std::vector<Root>{{client->tools().call("echo", {{"text", "file:///nested"}}).text()}};
    };
    client.emplace(connect(echo_server(revision).endpoint(), {.handlers = {.roots = roots}}));
    CHECK(client->tools().call("ask").text() == "file:///nested");
    client->close();
  }
}

TEST_CASE("handlers that do not return harm no other call or handler") {
  for (const Revision revision : both_eras) {
    Events<int> stuck;
    const auto roots = [&](const RootsRequest&, const Reply<std::vector<Root>>& reply) {
      if (stuck.size() == 5) return reply({{"file:///free"}});
      Events<int> stopped;
      const std::stop_callback on_stop(reply.stop_token(), [&] { stopped.add(0); });
      stuck.add(0);
      stopped.wait();
    };
    const Client client = connect(echo_server(revision).endpoint(), {.handlers = {.roots = roots}});
    for (int call = 0; call < 5; ++call) static_cast<void>(client.tools().call_async("ask"));
    stuck.wait(5);
    CHECK(client.tools().call("ask").text() == "file:///free");
  }
}

TEST_CASE("a burst of 10,000 changes causes two callbacks, and leaves the list right") {
  for (const Revision revision : both_eras) {
    FakeServer server = echo_server(revision);
    Events<int> entered;
    Events<int> burst_over;
    Events<std::size_t> sizes;
    const Client client = connect(server.endpoint());
    const Subscription watching = client.tools().watch([&] {
      const std::size_t size = client.tools().list().size();
      entered.add(0);
      burst_over.wait();
      sizes.add(size);
    });
    server.notify("notifications/tools/list_changed");
    entered.wait();
    for (int change = 0; change < 10'000; ++change) {
      if (change == 9'999) server.tool({.name = "last"}, nullptr);
      server.notify("notifications/tools/list_changed");
    }
    client.ping();
    burst_over.add(0);
    CHECK(sizes.wait(2) == sizes.wait(1) + 1);
    client.close();
    CHECK(sizes.size() == 2);
  }
}

TEST_CASE("a slow callback's queue is bounded, and the loss is reported") {
  const FakeServer server = echo_server();
  Events<Diagnostic> diagnostics;
  Events<int> release;
  std::size_t delivered = 0;
  const Client client =
      connect(server.endpoint(), {.on_diagnostic = diagnostics.sink(), .limits = {.callback_queue_bytes = 50'000}});
  const Subscription log = client.logging().watch([&](const LogMessage&) {
    release.wait();
    ++delivered;
  });
  for (int line = 0; line < 1000; ++line) server.notify("notifications/message", {{"level", "info"}, {"data", line}});
  CHECK(diagnostics.wait().kind == DiagnosticKind::callbacks_dropped);
  client.ping();
  release.add(0);
  client.close();
  CHECK(delivered < 200);
}

TEST_CASE("a callback that throws becomes a diagnostic") {
  Events<Diagnostic> diagnostics;
  const Client client = connect(echo_server().endpoint(), {.on_diagnostic = diagnostics.sink()});
  client.ping_async().then([](const auto&) { throw std::runtime_error("from then"); });
  CHECK_CONTAINS(diagnostics.wait().message, "from then");
  CHECK(diagnostics.wait().kind == DiagnosticKind::handler_failed);
}

TEST_CASE("with an executor, callbacks run there and a blocking call on its thread still returns") {
  Events<std::function<void()>> jobs;
  const auto here = std::this_thread::get_id();
  const Client client = connect(echo_server().endpoint(), {.executor = jobs.sink()});
  int steps = 0;
  const CallOptions counting{
      .on_progress = [&](const Progress&) { steps += std::this_thread::get_id() == here ? 1 : 0; }};
  client.tools().call("steps", {}, counting);

  bool done = false;
  client.tools().call_async("steps", {}, counting).then([&](const auto&) { done = true; });
  std::size_t next = 0;
  while (!done) jobs.wait(++next)();
  CHECK(steps == 100);
}

TEST_CASE("an executor that throws loses only its callbacks, and they are freed") {
  Events<int> freed;
  const auto shut_down = [](const std::function<void()>&) { throw std::runtime_error("shut down"); };
  const Client client = connect(echo_server().endpoint(), {.executor = shut_down});
  std::shared_ptr<void> token(nullptr, [&](void*) { freed.add(1); });
  CHECK(!client.tools().call("steps", {}, {.on_progress = [token = std::move(token)](const Progress&) {}}).is_error);
  CHECK(freed.wait(1) == 1);
}

TEST_CASE("a client can be closed, and a subscription ended, from inside a callback") {
  for (const Revision revision : both_eras) {
    const FakeServer server = echo_server(revision);
    Events<int> done;
    std::optional<Client> client = connect(server.endpoint());
    Subscription watching;
    watching = client->tools().watch([&] {
      watching.reset();
      client.reset();
      done.add(1);
    });
    server.notify("notifications/tools/list_changed");
    CHECK(done.wait() == 1);
  }
}

TEST_CASE("the fake's faults: delay and garbage") {
  FakeServer server = echo_server();
  server.inject("tools/call", {.kind = Fault::Kind::delay, .delay = 20ms}).inject("tools/call", {Fault::Kind::garbage});
  const Client client = connect(server.endpoint());
  auto delayed = client.tools().call_async("t");
  CHECK_THROWS_AS(client.tools().call("t"), ProtocolError);
  CHECK(delayed.get().text() == "done");
  CHECK_THROWS_AS(server.wait_for("never", 1, 1ms), TimeoutError);
}

TEST_CASE("wait_for gives up without ending the call") {
  Events<FakeRequest> held;
  FakeServer server = echo_server();
  server.tool({.name = "held"}, held.sink());
  const Client client = connect(server.endpoint());
  auto call = client.tools().call_async("held");
  CHECK(!call.wait_for(0ms));
  CHECK(!call.wait_for(2ms));
  held.wait().reply_text("late");
  CHECK(call.wait_for(Duration::max()));
  CHECK(call.get().text() == "late");
}

TEST_CASE("a stop cancels the call that get waits for") {
  const std::stop_source stop;
  FakeServer server = echo_server();
  server.tool({.name = "held"}, [source = stop](const FakeRequest&) mutable { source.request_stop(); });
  const Client client = connect(server.endpoint());
  CHECK_NOTHROW(client.ping_async().get(stop.get_token()));
  CHECK_THROWS_AS(client.tools().call_async("held").get(stop.get_token()), CancelledError);
}

TEST_CASE("reset and close return only after a running callback has") {
  for (const bool by_close : {false, true}) {
    const FakeServer server = echo_server();
    Events<int> entered;
    std::atomic<bool> returned = false;
    const Client client = connect(server.endpoint());
    Subscription watching = client.tools().watch([&] {
      entered.add(0);
      if (!by_close) server.wait_for("notifications/cancelled");
      // Time enough for an owner that does not wait to get ahead.
      for (int ping = 0; ping < 200; ++ping) static_cast<void>(client.ping_async().wait_for(1s));
      returned = true;
    });
    server.notify("notifications/tools/list_changed");
    entered.wait();
    if (by_close) {
      client.close();
    } else {
      watching.reset();
    }
    CHECK(returned);
  }
}

TEST_CASE("close waits for the callbacks of the calls that it fails") {
  FakeServer server = echo_server();
  server.tool({.name = "held"}, [](const FakeRequest&) {});
  std::atomic<int> failed = 0;
  const Client client = connect(server.endpoint());
  for (int call = 0; call < 500; ++call)
    client.tools().call_async("held").then([&](const Outcome<ToolResult>& outcome) { failed += outcome ? 0 : 1; });
  client.close();
  CHECK(failed == 500);
}

TEST_CASE("two callbacks may each close the other's client") {
  Events<int> entered;
  Events<int> done;
  const std::array clients{connect(echo_server().endpoint()), connect(echo_server().endpoint())};
  for (const std::size_t own : {0U, 1U}) {
    clients.at(own).ping_async().then([&, own](const auto&) {
      entered.add(0);
      entered.wait(2);
      clients.at(1 - own).close();
      done.add(1);
    });
  }
  CHECK(done.wait(2) == 1);
}

TEST_CASE("no call runs the executor on the caller's thread") {
  Events<std::function<void()>> jobs;
  std::mutex shared_with_executor;
  const auto executor = [&](std::function<void()> job) {
    const std::lock_guard lock(shared_with_executor);
    jobs.add(std::move(job));
  };
  const Client client =
      connect(echo_server().endpoint(), {.on_trace = [](Direction, std::string_view) {}, .executor = executor});
  bool done = false;
  {
    const std::lock_guard lock(shared_with_executor);
    client.ping();
    auto call = client.ping_async();
    REQUIRE(call.wait_for(30s));
    call.then([&](const auto&) { done = true; });
  }
  std::size_t next = 0;
  while (!done) jobs.wait(++next)();
}

TEST_CASE("progress that is still queued is dropped once the call is cancelled or its time is up") {
  for (const bool by_cancel : {false, true}) {
    const Client client = connect(echo_server().endpoint());
    std::stop_source stop;
    Events<int> entered;
    Events<int> go;
    const auto report = [&](const Progress&) {
      entered.add(0);
      go.wait();
    };
    constexpr Duration timeout = 300ms;
    auto call = client.tools().call_async(
        "steps", {}, {.timeout = by_cancel ? 1min : timeout, .stop = stop.get_token(), .on_progress = report});
    entered.wait();
    if (by_cancel) {
      stop.request_stop();
    } else {
      // A later call with the same limit tells when the time is up.
      FakeServer silent = echo_server();
      silent.inject("tools/call", {.kind = Fault::Kind::drop});
      CHECK_THROWS_AS(connect(silent.endpoint()).tools().call("t", {}, {.timeout = timeout}), TimeoutError);
    }
    go.add(0);
    Events<int> ended;
    call.then([&](const auto&) { ended.add(0); });
    ended.wait();
    CHECK(entered.size() == 1);
  }
}

TEST_CASE("a check that is slow keeps no timeout of its connection waiting") {
  FakeServer server = echo_server();
  const Json schema = {{"type", "object"}, {"properties", {{"text", {{"pattern", R"(\w{60000}!)"}}}}}};
  std::string text;
  for (int run = 0; run < 200; ++run) text += std::string(59'999, 'a') + "!";
  server.tool({.name = "slow", .output_schema = schema}, [&](const FakeRequest& call) {
    call.reply({{"structuredContent", {{"text", text}}}});
  });
  const Client client = connect(server.endpoint());
  client.tools().list();
  auto slow = client.tools().call_async("slow");
  server.wait_for("tools/call");
  client.ping();
  CHECK(!slow.ready());
  slow.cancel();
  CHECK_THROWS_AS(slow.get(), CancelledError);
}

}  // namespace
}  // namespace parley::test
