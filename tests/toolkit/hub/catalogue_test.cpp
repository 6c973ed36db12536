// What a hub offers, under which names, and where calls go.
#include <algorithm>
#include <map>
#include <random>

#include "parley/model_apis.hpp"
#include "tests/toolkit/hub/hubs.hpp"
#include "toolkit/hub/names.hpp"

namespace parley::test {
namespace {

TEST_CASE("shared, long and non-ASCII names are legal, distinct and stable, and route back") {
  const std::string wide(70, 'x');
  Names servers{"a", "a_", "a__b", "a.b", "a b", "数据", "文件", "", wide + "1", wide + "2"};
  Names tools{"read", "b__read", "_read", "r.d", "r/d", "r_d", "读", "写", wide + "1", wide + "2"};
  std::map<std::string, std::string> first_round;
  for (int round = 0; round < 2; ++round) {
    std::vector<HubServer> list;
    for (const std::string& name : servers) list.push_back({name, server_with(name, tools).endpoint()});
    const Hub hub = ready_hub(list);
    for (const Offered<Tool>& tool : hub.tools()) {
      const std::string origin = tool.server + "/" + tool.original_name;
      CHECK(is_model_tool_name(tool.name));
      CHECK(hub.call(tool.name).text() == origin);
      CHECK((round == 0 ? first_round.emplace(tool.name, origin).second : first_round.at(tool.name) == origin));
    }
    CHECK(openai::tools(hub.tools()).size() == servers.size() * tools.size());
    for (Names* names : {&servers, &tools}) {
      names->erase(names->begin());
      std::ranges::reverse(*names);
    }
  }
  CHECK(first_round["a__read"] == "a/read");
}

TEST_CASE("shortened names never change, and never clash") {
  CHECK(internal::server_label("my files") == "my_files_11cf38f4");
  const std::string shortened = internal::hub_names("s", {"a.b"}).at(0);
  const Names both = internal::hub_names("s", {"a.b", std::string_view(shortened).substr(3)});
  CHECK(both.at(1) == shortened);
  CHECK(both.at(0) != shortened);

  std::mt19937 random(5);
  const auto word = [&] {
    std::string text(random() % 6, ' ');
    for (char& c : text) c = "a_-."[random() % 4];
    return text;
  };
  std::map<std::string, Names> owners;
  for (int round = 0; round < 5000; ++round) {
    const Names origin{word(), word()};
    const std::string name = internal::hub_names(internal::server_label(origin[0]), {origin[1]}).at(0);
    REQUIRE(is_model_tool_name(name));
    REQUIRE(owners.emplace(name, origin).first->second == origin);
  }
}

FakeServer library_server() {
  FakeServer server({.capabilities = {{"resources", {}}, {"prompts", {}}}});
  server.resource({.uri = "doc://1", .name = "one"}, "first").resource_template({.uri_template = "doc://{n}"});
  server.prompt({.name = "sum up"}, [](const FakeRequest& get) { get.reply({{"description", get.arguments()["a"]}}); });
  return server;
}

TEST_CASE("each server is asked only for what it declared") {
  const FakeServer tools = server_with("t", {"x"});
  const FakeServer library = library_server();
  const Hub hub = ready_hub({{"t", tools.endpoint()}, {"lib", library.endpoint()}});
  CHECK(names_of(hub.tools()) == Names{"t__x"});
  CHECK(hub.read(hub.resources().at(0).server, hub.resources().at(0).uri).text() == "first");
  CHECK(hub.templates().at(0).uri_template == "doc://{n}");
  CHECK(hub.prompt(hub.prompts().at(0).name, {{"a", "b"}}).description == "b");
  CHECK(tools.received("resources/list").size() + tools.received("prompts/list").size() == 0);
  CHECK(library.received("tools/list").empty());
  for (const char* name : {"t__y", "lib__x", "u__x", "t", ""})
    CHECK_CONTAINS(thrown<UsageError>([&] { return hub.call(name); }).what(), "there is no tool");
  thrown<CapabilityError>([&] { return hub.read("t", "doc://1"); });
  thrown<UsageError>([&] { return hub.status("u"); });
  thrown<UsageError>([&] { return Hub({{"t", tools.endpoint()}, {"t", tools.endpoint()}}); });
}

TEST_CASE("rules decide what is offered and what can be called") {
  struct Example {
    std::vector<ToolRule> allow, deny;
    Names offered;
    bool library;
  };
  const Names all{"a__read", "a__write_file", "b__read", "b__write_file"};
  for (const auto& [allow, deny, offered, library] : std::vector<Example>{
           {{}, {}, all, true},
           {{{"a"}}, {}, {"a__read", "a__write_file"}, false},
           {{}, {{.tool = "w*_*e"}}, {"a__read", "b__read"}, true},
           {{{.tool = "*e*"}}, {{"b", "read"}, {"l*"}}, {"a__read", "a__write_file", "b__write_file"}, false},
           {{{.tool = "rea"}, {.tool = "read*d"}}, {}, {}, true}}) {
    const FakeServer server = server_with("s", {"read", "write_file"});
    const Hub hub =
        ready_hub({{"a", server.endpoint()}, {"b", server.endpoint()}, {"lib", library_server().endpoint()}},
                  {.allow = allow, .deny = deny});
    CHECK(names_of(hub.tools()) == offered);
    CHECK(hub.resources().size() + hub.prompts().size() == (library ? 2 : 0));
    for (const std::string& name : all)
      if (std::ranges::count(offered, name) == 0) thrown<UsageError>([&] { return hub.call(name); });
    if (!library) thrown<UsageError>([&] { return hub.read("lib", "doc://1"); });
    CHECK(server.received("tools/call").empty());
  }
}

TEST_CASE("a tool that is not meant for the model is hidden, and left to the server's own client") {
  FakeServer server = server_with("s", {"plain"});
  for (const auto& [name, who] :
       {std::pair("app", Json::array({"app"})), {"both", Json::array({"app", "model"})}, {"nobody", Json::array()}})
    server.tool({.name = name, .meta = {{"ui", {{"visibility", who}}}}},
                [](const FakeRequest& call) { call.reply_text("ran"); });
  TimedHub rig({{"s", server.endpoint()}});
  Names offered = names_of(rig.hub.tools());
  std::ranges::sort(offered);
  CHECK(offered == Names{"s__both", "s__plain"});
  CHECK(rig.hub.search("app").empty());
  thrown<UsageError>([&] { return rig.hub.call("s__app"); });
  CHECK(rig.hub.client("s")->tools().call("app").text() == "ran");
}

TEST_CASE("the catalogue follows a burst of changes to its end") {
  for (const Revision revision : both_eras) {
    FakeServer server = server_with("s", {}, revision);
    HubWatch watch;
    const Hub hub = ready_hub({{"s", server.endpoint()}}, watch.options());
    for (int n = 0; n < 100; ++n) {
      add_tool(server, "s", "t" + std::to_string(n));
      server.notify("notifications/tools/list_changed");
    }
    watch.until([&] { return hub.tools().size() == 100; });
    CHECK(hub.call("s__t99").text() == "s/t99");
    server.reply("tools/list", {{"tools", Json::array()}}).notify("notifications/tools/list_changed");
    watch.until([&] { return hub.tools().empty(); });
  }
}

TEST_CASE("a subscription that the server ends is opened again") {
  FakeServer server = server_with("s", {"old"});
  HubWatch watch;
  const Hub hub = ready_hub({{"s", server.endpoint()}}, watch.options());
  add_tool(server, "s", "new");
  const Json id = server.wait_for("subscriptions/listen")["id"];
  server.send_raw(Json{{"jsonrpc", "2.0"}, {"id", id}, {"result", {{"resultType", "complete"}}}}.dump());
  watch.until([&] { return hub.tools().size() == 2; });
  CHECK(server.received("subscriptions/listen").size() == 2);
}

TEST_CASE("refresh lists a server that announces nothing") {
  FakeServer server({.capabilities = {{"tools", {}}}});
  const Hub hub = ready_hub({{"s", server.endpoint()}});
  add_tool(server, "s", "new");
  hub.refresh("s");
  hub.wait();
  CHECK(names_of(hub.tools()) == Names{"s__new"});
}

}  // namespace
}  // namespace parley::test
