// Finding tools.
#include <algorithm>

#include "parley/model_apis.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"
#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

TEST_CASE("search looks at names, descriptions and parameters, in any spelling") {
  const Json colour = {{"properties", {{"fillColour", {{"description", "A shade"}, {"enum", Json::array({"teal"})}}}}}};
  const Snapshot stored{.tools = {{.name = "createIssueComment"},
                                  {.name = "create_issue"},
                                  {.name = "list-HTTPServers", .description = "Shows running proxies"},
                                  {.name = "paint", .input_schema = colour},
                                  {.name = "tianqi", .description = "查询城市的天气。"},
                                  {.name = "do"}}};
  const Hub hub({{.name = "s", .snapshot = stored}});
  const auto best = [&](std::string_view query) { return names_of(hub.search(query, 1)); };
  CHECK(names_of(hub.search("Creating ISSUES")) == Names{"s__create_issue", "s__createIssueComment"});
  CHECK(best("new ticket") == Names{"s__create_issue"});
  CHECK(best(" s__createIssueComment ") == Names{"s__createIssueComment"});
  CHECK(best("s__do") == Names{"s__do"});
  for (const char* query : {"http server", "proxy"}) CHECK(best(query) == Names{"s__list-HTTPServers"});
  for (const char* query : {"fill", "shades", "teal"}) CHECK(best(query) == Names{"s__paint"});
  CHECK(best("天气") == Names{"s__tianqi"});
  for (const char* query : {"", "the", "zebra", "\xE4", "\xFF\xE2"}) CHECK(hub.search(query).empty());
  CHECK(hub.search("issue", 0).empty());
}

TEST_CASE("a model finds a tool with search_tools, and runs it with call_tool under the same rules") {
  FakeServer server = server_with("s", {"read_note", "delete_note"});
  Names asked;
  const auto approve = [&](const ToolUse& use) {
    asked.push_back(use.tool.name);
    return true;
  };
  TimedHub rig({{"s", server.endpoint()}}, {.deny = {{.tool = "delete_*"}}, .approve = approve});
  const Hub& hub = rig.hub;
  CHECK(names_of(discovery_tools()) == Names{"search_tools", "call_tool"});
  CHECK(anthropic::tools(discovery_tools()).size() == 2);

  const Json found = Json::parse(hub.call("search_tools", Json(R"({"query": "note", "limit": null})")).text())["tools"];
  REQUIRE(found.size() == 1);
  CHECK(found[0].contains("inputSchema"));
  CHECK(hub.call("search_tools", {{"query", "note"}, {"detail", "names"}}).text() ==
        R"({"tools":[{"name":"s__read_note"}]})");
  CHECK(hub.call("call_tool", {{"name", found[0]["name"]}}).text() == "s/read_note");
  for (const Json& arguments : {Json{{"id", 1}}, Json(R"({"id": 1})")}) {
    hub.call("call_tool", {{"name", "s__read_note"}, {"arguments", arguments}});
    CHECK(server.received("tools/call").back()["params"]["arguments"] == Json{{"id", 1}});
  }
  CHECK(asked == Names(3, "s__read_note"));

  for (const char* name : {"s__delete_note", "call_tool"})
    thrown<UsageError>([&] { return hub.call("call_tool", {{"name", name}}); });
  thrown<ValidationError>([&] { return hub.call("call_tool", {{"name", 1}}); });
  thrown<ValidationError>([&] { return hub.call("search_tools", {{"query", "note"}, {"limit", -1}}); });
}

TEST_CASE("for 90% of model-labelled queries, the right real tool is in the first five" *
          doctest::skip(!has_test_data())) {
  const TempFolder folder;
  const auto contract = [](const std::string& name) {
    return HubServer{.name = name, .snapshot = Snapshot::load(data_path("contracts/" + name + ".json").string())};
  };
  const Hub hub = ready_hub({contract("github"),
                             contract("kubernetes"),
                             {"files", filesystem_server(folder.path().string())},
                             {"memory", memory_server((folder / "memory.json").string())},
                             {"everything", everything_server()}});
  const Names all = names_of(hub.tools());
  const Json queries = Json::parse(read_file(source_path("tests/toolkit/hub/queries.json")));
  std::size_t found_in_all = 0;
  for (const char* part : {"tuning", "held_out"}) {
    std::size_t first = 0;
    std::size_t in_five = 0;
    for (const auto& [query, answers] : queries[part].members()) {
      const auto right = from_json<Names>(answers);
      for (const std::string& name : right) CHECK(std::ranges::count(all, name) == 1);
      const Names found = names_of(hub.search(query, 5));
      const auto hit = std::ranges::find_first_of(found, right);
      if (hit == found.end()) continue;
      ++in_five;
      if (hit == found.begin()) ++first;
    }
    MESSAGE(std::string(part), ": of ", queries[part].size(), " queries over ", all.size(), " tools, ", in_five,
            " in the first five and ", first, " first");
    // Queries that it was not tuned on do a little worse.
    CHECK(in_five * 100 >= queries[part].size() * 85);
    found_in_all += in_five;
  }
  CHECK(found_in_all * 100 >= (queries["tuning"].size() + queries["held_out"].size()) * 90);
}

}  // namespace
}  // namespace parley::test
