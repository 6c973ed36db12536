// Servers that are slow, broken or gone.
#include <future>

#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

TEST_CASE("no more than max_connecting start at once") {
  Events<FakeRequest> probes;
  FakeServer server = server_with("s", {"x"});
  server.on("tools/list", probes.sink());
  std::vector<HubServer> list;
  for (const char* name : {"a", "b", "c"}) list.push_back({name, server.endpoint()});
  const Hub hub(list, {.max_connecting = 2, .patience = long_patience});
  auto settled = hub.wait_async();
  probes.wait(2);
  CHECK(server.connections() == 2);
  CHECK(hub.status("c").state == ServerState::queued);
  CHECK_CONTAINS(thrown<ConnectionError>([&] { return hub.call("a__x"); }).what(), "still starting");
  CHECK(!settled.ready());
  for (std::size_t n = 1; n <= 3; ++n) probes.wait(n).reply({{"tools", Json::array()}});
  settled.get();
  CHECK(hub.status("c").state == ServerState::ready);
}

TEST_CASE("a slow server gives up its turn, and joins in when it is done") {
  Events<FakeRequest> lists;
  FakeServer slow = server_with("slow", {});
  slow.on("tools/list", lists.sink());
  HubWatch watch;
  HubOptions options = watch.options();
  options.max_connecting = 1;
  options.patience = Duration(20);
  const Hub hub({{"slow", slow.endpoint()}, {"quick", server_with("quick", {"x"}).endpoint()}}, options);
  hub.wait();
  watch.until([&] { return hub.tools().size() == 1; });
  CHECK(hub.status("slow").state == ServerState::slow);
  CHECK_CONTAINS(hub.status("slow").problem, "after 20 ms");
  lists.wait().reply({{"tools", Json::array({Json{{"name", "y"}}})}});
  watch.until([&] { return hub.status("slow").state == ServerState::ready; });
  CHECK(names_of(hub.tools()) == Names{"slow__y", "quick__x"});
}

TEST_CASE("a list that fails costs only itself") {
  FakeServer server({.capabilities = {{"tools", {}}, {"prompts", {}}}});
  add_tool(server, "s", "x");
  server.on("prompts/list", [](const FakeRequest& list) { list.fail(-32603, "no database"); });
  const Hub hub = ready_hub({{"s", server.endpoint()}});
  CHECK(hub.status("s").state == ServerState::ready);
  CHECK_CONTAINS(hub.status("s").problem, "its prompts could not be listed");
  CHECK(thrown<RpcError>([&] { std::rethrow_exception(hub.status("s").error); }).message() == "no database");
  CHECK(hub.call("s__x").text() == "s/x");
}

TEST_CASE("a server that dies of being listed is given up") {
  for (const Revision revision : both_eras) {
    FakeServer server = server_with("s", {"x"}, revision);
    server.on("tools/list", [](const FakeRequest& list) { list.crash(7); });
    const Hub hub = ready_hub({{"s", server.endpoint()}});
    CHECK(hub.status("s").state == ServerState::failed);
    CHECK(thrown<ConnectionError>([&] { std::rethrow_exception(hub.status("s").error); }).facts().exit_code == 7);
    CHECK(hub.client("s") == nullptr);
  }
}

TEST_CASE("a modern server that dies comes back with the next call") {
  FakeServer server = server_with("s", {"x"});
  HubWatch watch;
  const Hub hub = ready_hub({{"s", server.endpoint()}}, watch.options());
  server.crash();
  watch.until([&] { return hub.status("s").state == ServerState::lost; });
  add_tool(server, "s", "y");
  CHECK(hub.call("s__x").text() == "s/x");
  watch.until([&] { return hub.status("s").state == ServerState::ready && hub.tools().size() == 2; });
}

TEST_CASE("a legacy server that dies is withdrawn until it is refreshed") {
  const FakeServer server = server_with("s", {"x"}, latest_legacy_revision);
  HubWatch watch;
  const Hub hub = ready_hub({{"s", server.endpoint()}}, watch.options());
  server.crash(9);
  watch.until([&] { return hub.status("s").state == ServerState::failed; });
  CHECK(hub.tools().empty());
  CHECK_CONTAINS(thrown<ConnectionError>([&] { return hub.call("s__x"); }).what(), hub.status("s").problem);
  hub.refresh("s");
  hub.wait();
  CHECK(hub.call("s__x").text() == "s/x");
}

TEST_CASE("a hub starts while its executor's thread waits for it") {
  Events<std::function<void()>> jobs;
  Names states;
  const Hub hub = ready_hub({{"s", server_with("s", {"x"}).endpoint()}},
                            {.client = {.executor = jobs.sink()},
                             .on_status = [&](const ServerStatus& now) { states.emplace_back(to_string(now.state)); }});
  CHECK(hub.call("s__x").text() == "s/x");
  for (const auto& job : jobs.all()) job();
  CHECK(states == Names{"connecting", "ready"});
}

TEST_CASE("a hub can be closed at any moment, even from its own callback") {
  const FakeServer server = server_with("s", {"x"});
  const std::vector<HubServer> list{{"a", server.endpoint()}, {"b", server.endpoint()}};
  for (std::size_t moment = 0; moment < 40; ++moment) {
    Events<ServerStatus> seen;
    Hub hub(list, {.max_connecting = 1, .on_status = seen.sink()});
    if (moment % 4 != 0) seen.wait(moment % 4);
    hub = Hub(std::vector<HubServer>());
    CHECK(hub.status().empty());
  }
  std::promise<const Hub*> made;
  Events<int> closed;
  const Hub hub(list, {.on_change = [&] {
                  made.get_future().get()->close();
                  closed.add(0);
                }});
  made.set_value(&hub);
  closed.wait();
  CHECK(hub.tools().empty());
  CHECK_CONTAINS(thrown<ConnectionError>([&] { hub.wait(); }).what(), "closed");
}

}  // namespace
}  // namespace parley::test
