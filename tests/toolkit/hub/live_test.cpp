// Servers that come, go and change while a hub runs, and what the hub says about them.
#include <future>
#include <set>
#include <thread>

#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

TEST_CASE("servers are added, disabled, enabled and removed at once, and the others' calls go on") {
  FakeServer steady = server_with("steady", {});
  FakeServer extra = server_with("extra", {"x"});
  std::vector<FakeRequest> requests;
  for (FakeServer* server : {&steady, &extra})
    server->tool({.name = "wait"}, [&](const FakeRequest& call) { requests.push_back(call); });
  TimedHub rig({{"steady", steady.endpoint()}});
  Hub& hub = rig.hub;
  auto undisturbed = hub.call_async("steady__wait");

  hub.add({.name = "extra", .endpoint = extra.endpoint()});
  CHECK(hub.status("extra").state == ServerState::queued);
  thrown<UsageError>([&] { hub.add({"extra", extra.endpoint()}); });
  hub.wait();
  CHECK(hub.call("extra__x").text() == "extra/x");

  auto cut_off = hub.call_async("extra__wait");
  rig.loop->settle();
  hub.disable("extra");
  CHECK(hub.status("extra").state == ServerState::disabled);
  CHECK(names_of(hub.tools()) == Names{"steady__wait"});
  CHECK(thrown<ConnectionError>([&] { return cut_off.get(); }).server_name() == "extra");
  CHECK_CONTAINS(thrown<ConnectionError>([&] { return hub.call("extra__x"); }).what(), "disabled");

  hub.enable("extra");
  hub.enable("steady");
  hub.wait();
  CHECK(hub.call("extra__x").text() == "extra/x");
  hub.remove("extra");
  CHECK(names_of(hub.status()) == Names{"steady"});
  thrown<UsageError>([&] { hub.remove("extra"); });

  requests.at(0).reply_text("done");
  CHECK(undisturbed.get().text() == "done");
  CHECK(steady.connections() == 1);
  hub.close();
  thrown<ConnectionError>([&] { hub.add({"late", extra.endpoint()}); });
}

TEST_CASE("on_change says what changed, and nothing when nothing did") {
  FakeServer server = server_with("s", {"same", "edited"});
  std::vector<HubChange> changes;
  TimedHub rig({{"s", server.endpoint()}}, {.on_change = [&](const HubChange& change) { changes.push_back(change); }});
  const auto next_change = [&] {
    rig.loop->advance(2s);
    REQUIRE(changes.size() == 1);
    return std::exchange(changes, {}).front();
  };
  CHECK(next_change().tools.added.size() == 2);

  server.notify("notifications/tools/list_changed");
  rig.loop->advance(2s);
  CHECK(changes.empty());

  add_tool(server, "s", "new");
  server.tool({.name = "edited", .description = "Now with words"}, {}).notify("notifications/tools/list_changed");
  HubChange change = next_change();
  CHECK(names_of(change.tools.added) == Names{"s__new"});
  CHECK(names_of(change.tools.changed) == Names{"s__edited"});

  rig.hub.add({.name = "off", .endpoint = server.endpoint(), .disabled = true});
  rig.hub.remove("s");
  change = next_change();
  CHECK(change.servers_added == Names{"off"});
  CHECK(change.servers_removed == Names{"s"});
  CHECK(change.tools.removed.size() == 3);

  CHECK(!HubOptions{.on_change = std::function<void()>()}.on_change);
  CHECK(!HubOptions{.on_change = nullptr}.on_change);
}

TEST_CASE("a server's options add to the hub's") {
  FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "endless"}, [](const FakeRequest&) {});
  const auto decline = [](const FormRequest&) { return ElicitResult::decline(); };
  const auto no_roots = [](const RootsRequest&) { return std::vector<Root>(); };
  const auto back_to_default = [](ClientOptions& options) { options.timeout = ClientOptions().timeout; };
  TimedHub rig({{"more", server.endpoint(), ClientOptions{.handlers = {.roots = no_roots}}},
                {"own", server.endpoint(), ClientOptions{.timeout = 2s}},
                {.name = "usual", .endpoint = server.endpoint(), .adjust = back_to_default}},
               {.client = {.handlers = {.form = decline}, .timeout = 5s, .idle_timeout = 1h}});
  const Json declared = rig.hub.client("more")->server().client_capabilities;
  CHECK((declared.contains("roots") && declared.contains("elicitation")));
  CHECK(!rig.hub.client("own")->server().client_capabilities.contains("roots"));
  for (const auto& [tool, limit] : {std::pair("more__endless", 5s), {"own__endless", 2s}, {"usual__endless", 600s}}) {
    const Duration start = rig.loop->elapsed();
    thrown<TimeoutError>([&, name = tool] { return rig.hub.call(name); });
    CHECK(rig.loop->elapsed() - start == limit);
  }
}

TEST_CASE("a server with options of its own keeps the hub's executor") {
  Events<std::function<void()>> jobs;
  const Hub hub = ready_hub({{"s", server_with("s", {"x"}).endpoint(), ClientOptions{.strict = true}}},
                            {.client = {.executor = jobs.sink()}});
  std::thread::id ran_on;
  hub.call_async("s__x").then([&](const Outcome<ToolResult>&) { ran_on = std::this_thread::get_id(); });
  jobs.wait()();
  CHECK(ran_on == std::this_thread::get_id());
}

TEST_CASE("forms, log lines, diagnostics and errors carry the hub's name for their server") {
  for (const Revision revision : both_eras) {
    FakeServer server({.revision = revision, .capabilities = {{"tools", {}}, {"logging", {}}}, .info = {"node"}});
    server.reply("logging/setLevel", {}).tool({.name = "x"}, [](const FakeRequest& call) {
      call.ask("elicitation/create", {{"message", "?"}, {"requestedSchema", {{"type", "object"}, {"properties", {}}}}},
               [](const FakeRequest& resumed, const Json&) {
                 resumed.notify("notifications/message", {{"level", "error"}, {"data", "oops"}});
                 resumed.send_raw("a banner");
                 resumed.fail(-32603, "broken");
               });
    });
    std::multiset<std::string> heard;
    const auto form = [&](const FormRequest& request) {
      heard.insert("form of " + request.server);
      return ElicitResult::decline();
    };
    TimedHub rig(
        {{"one", server.endpoint()}, {"two", server.endpoint()}},
        {.client = {.handlers = {.form = form},
                    .on_diagnostic = [&](const Diagnostic& fault) { heard.insert("noise of " + fault.server); }},
         .on_log = [&](const LogMessage& line) { heard.insert("log of " + line.server); }});
    CHECK(thrown<RpcError>([&] { return rig.hub.call("two__x"); }).server_name() == "two");
    CHECK(thrown<UsageError>([&] { return rig.hub.call("one__y"); }).server_name() == "one");
    CHECK(thrown<CapabilityError>([&] { return rig.hub.read("one", "doc://1"); }).server_name() == "one");
    CHECK(heard == std::multiset<std::string>{"form of two", "log of two", "noise of two"});
  }
}

TEST_CASE("the log of a server that neither declares it nor takes a level can be assumed") {
  FakeServer server = server_with("s", {"x"}, latest_legacy_revision);
  server.on("logging/setLevel", [](const FakeRequest& set) { set.fail(rpc_code::method_not_found, "Unknown"); });
  Json heard;
  TimedHub rig({{"s", server.endpoint()}},
               {.client = {.assume = {"logging"}}, .on_log = [&](const LogMessage& line) { heard = line.data; }});
  server.notify("notifications/message", {{"level", "error"}, {"data", "oops"}});
  rig.loop->settle();
  CHECK(heard == "oops");
  CHECK(rig.hub.status("s").problem.empty());
}

TEST_CASE("closing a hub waits for a callback of a server that was removed") {
  std::promise<void> entered;
  std::promise<void> released;
  std::atomic<bool> returned{false};
  const auto approve = [&](const ToolUse&) {
    entered.set_value();
    released.get_future().wait();
    returned = true;
    return true;
  };
  Hub hub = ready_hub({{"s", server_with("s", {"x"}).endpoint()}}, {.approve = approve});
  auto call = hub.call_async("s__x");
  entered.get_future().wait();
  hub.remove("s");
  thrown<ConnectionError>([&] { return call.get(); });
  hub.close_async().get();
  const std::jthread releaser([&] { released.set_value(); });
  hub.close();
  CHECK(returned);
}

TEST_CASE("threads may change a hub while others use it") {
  const FakeServer server = server_with("s", {"x"});
  const Snapshot stored = snapshot(connect(server.endpoint()));
  Hub hub = ready_hub({{"steady", server.endpoint()}}, {.on_change = [](const HubChange&) {}});
  std::atomic<int> answered{0};
  const auto churn = [&](const std::string& name) {
    for (int round = 0; round < 30; ++round) {
      hub.add({.name = name, .endpoint = server.endpoint(), .snapshot = stored});
      auto call = hub.call_async(name + "__x");
      if (round % 2 == 0) hub.disable(name);
      if (round % 3 == 0) static_cast<void>(call.wait_for(30s));
      hub.remove(name);
      if (call.wait_for(30s) && !hub.search("x").empty() && hub.call("steady__x").text() == "s/x") ++answered;
    }
  };
  { const std::array threads{std::jthread(churn, "a"), std::jthread(churn, "b"), std::jthread(churn, "c")}; }
  CHECK(answered == 90);
  CHECK(names_of(hub.status()) == Names{"steady"});
}

}  // namespace
}  // namespace parley::test
