#include "tests/support/every_action.hpp"

namespace parley::test {

#define USE(action, facade, method, ...)                                                                   \
  FacadeUse {                                                                                              \
    Action::action, [=](const Client& client) { static_cast<void>(client.facade().method(__VA_ARGS__)); }, \
        [=](const Client& client) { static_cast<void>(client.facade().method##_async(__VA_ARGS__)); }      \
  }

std::vector<FacadeUse> every_facade_use() {
  static const auto ignore = [](const auto&...) {};
  static const CompletionRequest typing{.prompt = "p", .argument = "a", .context = {{"b", "c"}}};
  return {USE(list_tools, tools, list, {}),
          USE(list_tools, tools, list_page, "cursor"),
          USE(call_tool, tools, call, "t"),
          USE(watch_tools, tools, watch, ignore),
          USE(list_resources, resources, list, {}),
          USE(list_resources, resources, list_page, "cursor"),
          USE(list_templates, resources, templates, {}),
          USE(list_templates, resources, templates_page, "cursor"),
          USE(read_resource, resources, read, "test://r"),
          USE(subscribe, resources, subscribe, "test://r", ignore),
          USE(watch_resources, resources, watch, ignore),
          USE(list_prompts, prompts, list, {}),
          USE(list_prompts, prompts, list_page, "cursor"),
          USE(get_prompt, prompts, get, "p"),
          USE(watch_prompts, prompts, watch, ignore),
          USE(complete, completions, complete, typing),
          USE(set_log_level, logging, set_level, LogLevel::info),
          USE(watch_log, logging, watch, ignore),
          USE(start_task, tasks, start, "t"),
          USE(get_task, tasks, get, "id"),
          USE(get_task, tasks, resume, "id"),
          USE(cancel_task, tasks, cancel, "id"),
          {Action::ping, [](const Client& client) { client.ping(); },
           [](const Client& client) { static_cast<void>(client.ping_async()); }}};
}

#undef USE

Json every_capability() {
  return {{"tools", {{"listChanged", true}}},
          {"resources", {{"listChanged", true}, {"subscribe", true}}},
          {"prompts", {{"listChanged", true}}},
          {"completions", {}},
          {"logging", {}},
          {"tasks", {{"cancel", {}}, {"requests", {{"tools", {{"call", {}}}}}}}},
          {"extensions", {{"io.modelcontextprotocol/tasks", {}}}}};
}

testing::FakeServer obliging_server(Revision revision, Json capabilities) {
  testing::FakeServer server({.revision = revision, .capabilities = std::move(capabilities)});
  const Json done = {{"content", Json::array()}};
  server.tool({.name = "t"}, [](const testing::FakeRequest& call) { call.reply_text("done"); })
      .resource({.uri = "test://r", .name = "r"}, "text")
      .resource_template({.uri_template = "test://{name}", .name = "family"})
      .prompt({.name = "p"},
              [](const testing::FakeRequest& get) {
                get.reply({{"messages", Json::array()}});
              })
      .reply("completion/complete", {{"completion", {{"values", Json::array({"v"})}}}})
      .reply("tasks/get", {{"taskId", "id"}, {"status", "completed"}, {"result", done}})
      .reply("tasks/result", done)
      .reply("tasks/cancel", {});
  return server;
}

}  // namespace parley::test
