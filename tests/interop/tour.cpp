#include "tests/interop/tour.hpp"

#include <algorithm>
#include <cstdlib>

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace parley::test {
namespace {

using namespace std::chrono_literals;

struct Weather {
  double temperature = 0;
  std::string conditions;
  void fields(auto& field) {
    field("temperature", temperature);
    field("conditions", conditions);
  }
};

void tour_tools(const Tools& tools) {
  const std::vector<Tool> all = tools.list();
  const auto sum = std::ranges::find(all, "get-sum", &Tool::name);
  REQUIRE(sum != all.end());
  CHECK(sum->input_schema["properties"]["a"]["type"] == "number");
  CHECK(tools.call("get-sum", {{"a", 1}, {"b", 2}}).text() == "The sum of 1 and 2 is 3.");
  CHECK(tools.call("get-sum", {{"a", "one"}}).is_error);
  CHECK_THROWS_AS(tools.call("get-sum", {{"a", "one"}}, {.check_arguments = true}), ValidationError);
  CHECK(tools.call<Weather>("get-structured-content", {{"location", "Chicago"}}).temperature == 36);

  const std::string awkward = std::string(300'000, 'x') + "\"\\\n\t世界😀";
  CHECK((tools.call("echo", {{"message", awkward}}).text() == "Echo: " + awkward));

  const std::vector<Content> blocks = tools.call("get-tiny-image").content;
  const auto image =
      std::ranges::find_if(blocks, [](const Content& block) { return std::holds_alternative<ImageContent>(block); });
  REQUIRE(image != blocks.end());
  CHECK(std::get<ImageContent>(*image).bytes().at(1) == std::byte{'P'});

  std::vector<Call<ToolResult>> calls;
  calls.reserve(50);
  for (int index = 0; index < 50; ++index)
    calls.push_back(tools.call_async("echo", {{"message", std::to_string(index)}}));
  for (std::size_t index = 0; index < calls.size(); ++index)
    CHECK(calls[index].get().text() == "Echo: " + std::to_string(index));
}

void tour_slow_calls(const Tools& tools) {
  const std::string_view slow = "trigger-long-running-operation";
  std::vector<double> steps;
  tools.call(slow, {{"duration", 0.03}, {"steps", 3}},
             {.on_progress = [&](const Progress& step) { steps.push_back(step.progress); }});
  CHECK(steps == std::vector<double>{1, 2, 3});

  std::stop_source stop;
  const CallOptions stop_at_once{.stop = stop.get_token(),
                                 .on_progress = [&](const Progress&) { stop.request_stop(); }};
  CHECK_THROWS_AS(tools.call(slow, {{"duration", 60}, {"steps", 1200}}, stop_at_once), CancelledError);
  CHECK_THROWS_AS(tools.call(slow, {{"duration", 60}, {"steps", 1200}}, {.timeout = 30ms}), TimeoutError);
}

void tour_resources_and_prompts(const Client& client) {
  CHECK(!client.resources().list().empty());
  const std::vector<ResourceTemplate> templates = client.resources().templates();
  REQUIRE(templates.size() == 2);
  CHECK(client.resources().read(templates[0].expand({{"resourceId", 7}})).text().starts_with("Resource 7"));
  CHECK(client.resources().read(templates[1].expand({{"resourceId", 7}})).contents.at(0).bytes().at(9) ==
        std::byte{'7'});
  CHECK_THROWS_AS(client.resources().read("demo://absent"), RpcError);

  CHECK(client.prompts().list().size() >= 2);
  const PromptResult prompt = client.prompts().get("args-prompt", {{"city", "Oslo"}});
  CHECK_CONTAINS(std::get<TextContent>(prompt.messages.at(0).content).text, "Oslo");
  const CompletionRequest typing{.prompt = "completable-prompt", .argument = "department", .value = "Eng"};
  CHECK(client.completions().complete(typing).values == std::vector<std::string>{"Engineering"});
}

void tour_handlers(const Client& client) {
  const std::string form = client.tools().call("trigger-elicitation-request").text();
  CHECK_CONTAINS(form, "Someone");
  CHECK_CONTAINS(form, "42");  // The schema's default.
  CHECK_CONTAINS(client.tools().call("trigger-url-elicitation", {{"url", "https://example.com/"}}).text(), "accept");
  CHECK_CONTAINS(client.tools().call("trigger-sampling-request", {{"prompt", "Hi"}}).text(), "a sampled reply");
  client.roots_changed();
  CHECK_CONTAINS(client.tools().call("get-roots-list").text(), "file:///project");
}

void tour_subscriptions(const Client& client) {
  const std::string uri = "demo://resource/dynamic/text/1";
  Events<ResourceUpdate> updates;
  Events<LogMessage> log;
  Events<int> changes;
  const Subscription kept = client.resources().subscribe(uri, updates.sink());
  client.resources().subscribe(uri, [](const ResourceUpdate&) {}).reset();
  const Subscription list = client.resources().watch([&] { changes.add(0); });

  client.tools().call("toggle-subscriber-updates");
  CHECK(updates.wait().uri == uri);
  client.tools().call("gzip-file-as-resource", {{"name", "a.gz"}, {"data", "data:text/plain,hello"}});
  CHECK(changes.wait() == 0);

  const Subscription entries = client.logging().watch(log.sink());
  client.logging().set_level(LogLevel::debug);
  client.tools().call("toggle-simulated-logging");
  CHECK(log.wait().level.has_value());
  // Timers would keep server-everything from exiting.
  client.tools().call("toggle-simulated-logging");
  client.tools().call("toggle-subscriber-updates");
}

void tour_tasks(const Client& client) {
  const std::string_view research = "simulate-research-query";
  auto followed = client.tools().call_async(research, {{"topic", "followed"}});
  const Task started = client.tasks().start(research, {{"topic", "resumed"}});
  const Task doomed = client.tasks().start(research, {{"topic", "doomed"}});
  client.tasks().cancel(doomed.id);
  CHECK(client.tasks().get(doomed.id).status == "cancelled");
  CHECK_THROWS_AS(client.tasks().resume(doomed.id), CancelledError);
  CHECK(started.poll_interval_ms.has_value());
  CHECK_CONTAINS(client.tasks().resume(started.id).text(), "resumed");
  CHECK_CONTAINS(followed.get().text(), "followed");
}

}  // namespace

Handlers obliging_handlers() {
  // The official JSON Schema, unlike the TypeScript that it is made from, allows only whole numbers in a form.
  const auto fill_in = [](const FormRequest&) { return ElicitResult::accept({{"name", "Someone"}, {"number", 3}}); };
  return {.form = fill_in,
          .url = [](const UrlRequest&) { return ElicitResult::accept(); },
          .sampling_with_tools =
              [](const SamplingRequest&) {
                return SamplingResult{"test", {TextContent{"a sampled reply"}}};
              },
          .roots =
              [](const RootsRequest&) {
                return std::vector<Root>{{"file:///project", "project"}};
              }};
}

std::string schema_faults(Revision revision, const std::vector<Json>& messages) {
  const TempFolder folder;
  write_file(folder / "sent.json", Json::array(messages).dump());
  const Ended checked =
      Process({"node", source_path("tests/peers/check_messages.mjs"),
               data_path("mcp-schema/" + std::string(to_string(revision)) + "/schema.json"), folder / "sent.json"})
          .finish();
  return checked.code == 0 ? "" : "Ajv says: " + checked.out + checked.err;
}

void tour(const Endpoint& endpoint, Revision expected) {
  Events<Diagnostic> diagnostics;
  std::vector<Json> sent;
  const auto record = [&](Direction direction, std::string_view message) {
    if (direction == Direction::sent) sent.push_back(Json::parse(message));
  };
  const Client client =
      connect(endpoint, {.require = {"tools", "resources.subscribe", "prompts", "completions", "logging"},
                         .handlers = obliging_handlers(),
                         .on_diagnostic = diagnostics.sink(),
                         .on_trace = record});
  CHECK(client.revision() == expected);
  CHECK(!client.server_info().name.empty());
  CHECK(client.instructions().has_value());
  client.ping();
  tour_tools(client.tools());
  tour_slow_calls(client.tools());
  tour_resources_and_prompts(client);
  tour_handlers(client);
  tour_subscriptions(client);
  tour_tasks(client);
  client.close();

  for (const Diagnostic& diagnostic : diagnostics.all()) FAIL_CHECK(diagnostic.message);
  // A legacy server gets the probe too, and a modern one gets `initialize` if it is slow to start.
  const std::string_view other_eras_opening = is_modern(expected) ? "initialize" : "server/discover";
  std::erase_if(sent, [&](const Json& message) { return message["method"].string_or("") == other_eras_opening; });
  if (has_test_data()) {
    CHECK(schema_faults(expected, sent) == "");
  } else {
    MESSAGE("skipped the check against the official schema: PARLEY_TEST_DATA is not set");
  }
}

}  // namespace parley::test
