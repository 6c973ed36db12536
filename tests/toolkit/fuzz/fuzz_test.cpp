#include "parley/fuzz.hpp"

#include <atomic>
#include <cstdlib>
#include <map>

#include "parley/schema.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

using namespace std::chrono_literals;
using testing::FakeRequest;
using testing::FakeServer;

/// Takes any `text`, and an optional `n` from 0 to 1,000.
Tool read_only_tool(std::string name) {
  return {.name = std::move(name),
          .input_schema = Json::parse(R"({"type": "object", "required": ["text"], "properties": {
            "text": {"type": "string"}, "n": {"type": "integer", "minimum": 0, "maximum": 1000}}})"),
          .annotations = ToolAnnotations{.read_only = true}};
}

/// A fake whose one tool refuses bad arguments, and hands the others to `script`.
FakeServer server_with(const Tool& tool, testing::Script script, Revision revision = latest_revision) {
  FakeServer server({.revision = revision, .capabilities = {{"tools", {}}}});
  server.tool(tool, [schema = Schema(tool.input_schema), script = std::move(script)](const FakeRequest& call) {
    if (schema.validate(call.arguments()).status == Verdict::Status::valid) {
      script(call);
    } else {
      call.fail(rpc_code::invalid_params, "bad arguments");
    }
  });
  return server;
}

/// The steps that a report's run file names after findings must all fail, and no other.
void check_replay(const Endpoint& endpoint, const FuzzReport& report) {
  const RunReport replay = run(endpoint, Scenario::parse(report.scenario().dump()));
  CHECK(replay.count(StepReport::Status::failed) == report.findings.size());
  for (const StepReport& step : replay.steps) {
    INFO(step.json().dump().substr(0, 500));
    CHECK((step.status == StepReport::Status::failed) == contains(step.name, ": "));
  }
}

/// The server's one finding, whose run file fails there and passes on a sound server.
FuzzFinding only_finding(const FakeServer& server, FuzzFault kind, Duration timeout = 10s) {
  const FuzzReport report = fuzz(server.endpoint(), {.timeout = timeout, .random_inputs = 20});
  INFO(report.json().dump().substr(0, 2000));
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kind == kind);
  CHECK(report.findings[0].reproduced);
  check_replay(server.endpoint(), report);
  const FakeServer fixed = server_with(read_only_tool("t"), [](const FakeRequest& call) { call.reply_text("fine"); });
  CHECK(run(fixed.endpoint(), report.scenario()).passed());
  return report.findings[0];
}

std::string_view text_sent(const FakeRequest& call) { return call.arguments()["text"].as_string(); }

TEST_CASE("a crash is found and shrunk in both eras") {
  for (const Revision revision : {Revision::v2025_11_25, latest_revision}) {
    const auto script = [](const FakeRequest& call) {
      if (contains(text_sent(call), "本")) call.crash();
      call.reply_text("fine");
    };
    CHECK(only_finding(server_with(read_only_tool("t"), script, revision), FuzzFault::crash).arguments ==
          Json{{"text", "本"}});
  }
}

TEST_CASE("an internal error is shrunk to where it starts") {
  const FakeServer server = server_with(read_only_tool("t"), [](const FakeRequest& call) {
    if (text_sent(call).size() > 777) throw RpcError(rpc_code::internal_error, "buffer of 777 is full");
    call.reply_text("fine");
  });
  CHECK(only_finding(server, FuzzFault::internal_error).arguments == Json{{"text", std::string(778, 'a')}});
}

TEST_CASE("silence is a hang") {
  const FakeServer server = server_with(read_only_tool("t"), [](const FakeRequest& call) {
    if (call.arguments() != Json{{"text", "text"}, {"n", 1000}}) call.reply_text("fine");
  });
  CHECK(only_finding(server, FuzzFault::hang, 300ms).arguments["n"] == 1000);
}

TEST_CASE("a result that breaks its schema is found") {
  Tool tool = read_only_tool("t");
  tool.output_schema = Json::parse(R"({"type": "object", "properties": {"n": {"maximum": 40}}})");
  const FakeServer server = server_with(tool, [](const FakeRequest& call) {
    call.reply({{"structuredContent", call.arguments()}});
  });
  CHECK(only_finding(server, FuzzFault::invalid_result).arguments == Json{{"text", "text"}, {"n", 41}});
}

TEST_CASE("an invalid input that is accepted is found") {
  Tool lax = read_only_tool("t");
  lax.input_schema.set("properties",
                       Json::parse(R"({"text": {"type": "string"}, "n": {"type": "integer", "minimum": 0}})"));
  FakeServer server = server_with(lax, [](const FakeRequest& call) { call.reply_text("fine"); });
  server.reply("tools/list", {{"tools", Json::array({to_json(read_only_tool("t"))})}});
  CHECK_CONTAINS(only_finding(server, FuzzFault::accepted_invalid).message, "/n must be at most 1000, not 1001");
}

TEST_CASE("a bug that needs an earlier call is saved with that call") {
  const auto poisoned = std::make_shared<std::atomic<std::size_t>>(0);
  Tool tool = read_only_tool("t");
  tool.input_schema = Json::parse(R"({"required": ["text"], "properties": {"text": {"enum": ["a", "b", "c", "d"]}}})");
  const auto starts = std::make_shared<std::atomic<std::size_t>>(0);
  const FakeServer server = server_with(tool, [poisoned, starts](const FakeRequest& call) {
    if (*poisoned == *starts) call.crash();
    if (text_sent(call) == "c") *poisoned = starts->load();
    call.reply_text("fine");
  });
  Endpoint endpoint = server.endpoint();
  endpoint.open = [open = endpoint.open, starts](std::shared_ptr<Receiver> client, const Limits& limits) {
    ++*starts;
    return open(std::move(client), limits);
  };
  const FuzzReport report = fuzz(endpoint);
  REQUIRE(report.findings.size() == 1);
  CHECK(to_json(report.findings[0].before) == Json::parse(R"([{"tool": "t", "arguments": {"text": "c"}}])"));
  check_replay(endpoint, report);
}

TEST_CASE("a tool's own errors are no findings, and a seed fixes the calls") {
  const auto calls_with = [](std::uint64_t seed) {
    const FakeServer server = server_with(read_only_tool("t"), [](const FakeRequest& call) {
      if (text_sent(call).empty()) throw RpcError(-32000, "not today");
      call.reply({{"isError", true}, {"content", Json::array({{{"type", "text"}, {"text", "division by zero"}}})}});
    });
    const FuzzReport report = fuzz(server.endpoint(), {.seed = seed, .timeout = 10s});
    CHECK(report.passed());
    CHECK(report.tools.at(0).calls > 100);
    CHECK_THROWS_AS(static_cast<void>(report.scenario()), UsageError);
    std::string sent;
    for (const Json& call : server.received("tools/call")) sent += call["params"]["arguments"].dump();
    return std::hash<std::string>()(sent);
  };
  CHECK(calls_with(1) == calls_with(1));
  CHECK(calls_with(1) != calls_with(2));
}

TEST_CASE("a tool that is not read-only is called only when it is named") {
  Tool tool = read_only_tool("erase");
  tool.annotations.reset();
  const FakeServer server = server_with(tool, [](const FakeRequest& call) { call.reply_text("fine"); });
  CHECK_CONTAINS(thrown<UsageError>([&] { return fuzz(server.endpoint()); }).what(), "read-only");
  CHECK_CONTAINS(thrown<UsageError>([&] { return fuzz(server.endpoint(), {.tools = {"erse"}}); }).what(), "\"erase\"");
  CHECK(server.received("tools/call").empty());
  CHECK(fuzz(server.endpoint(), {.tools = {"erase"}, .timeout = 10s, .random_inputs = 0}).tools.at(0).successes > 0);
}

TEST_CASE("the real memory server is sound") {
  const TempFolder folder;
  const FuzzReport report = fuzz(memory_server((folder / "memory").string()), {.timeout = 10s, .random_inputs = 20});
  CHECK(report.json()["findings"] == Json::array());
  CHECK(std::ranges::count_if(report.tools, [](const FuzzedTool& tool) { return tool.successes > 0; }) == 3);
}

TEST_CASE("the bugs planted in a FastMCP server are found, and replay") {
  const char* python = std::getenv("PARLEY_TEST_PYTHON");  // NOLINT(concurrency-mt-unsafe)
  if (python == nullptr) {
    MESSAGE("skipped: PARLEY_TEST_PYTHON does not name a Python with FastMCP");
    return;
  }
  const Endpoint endpoint = spawn(python, {source_path("tests/toolkit/fuzz/planted_bugs.py").string()});
  using enum FuzzFault;
  const std::map<std::string, FuzzFault> planted{
      {"bug_crash_on_long_text", crash},         {"bug_hang_on_zero_step", hang},
      {"bug_mean_of_nothing", internal_error},   {"bug_initial_of_empty_name", internal_error},
      {"bug_ascii_only", internal_error},        {"bug_last_page", internal_error},
      {"bug_null_filter", internal_error},       {"bug_reversed_range", internal_error},
      {"bug_negative_stock", invalid_result},    {"bug_unchecked_limit", accepted_invalid},
      {"bug_unchecked_order", accepted_invalid}, {"bug_shared_scratch", internal_error}};
  const FuzzReport report = fuzz(endpoint, {.random_inputs = 20});
  std::map<std::string, FuzzFault> found;
  for (const FuzzFinding& finding : report.findings) found.emplace(finding.tool, finding.kind);
  INFO(report.json()["tools"].dump());
  CHECK(found == planted);
  check_replay(endpoint, report);
}

}  // namespace
}  // namespace parley::test
