// Scenarios against a fake server, in both eras.
#include <atomic>

#include "parley/scenario.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

using testing::FakeRequest;
using testing::FakeServer;

FakeServer scenario_server(Revision revision = latest_revision) {
  FakeServer server({.revision = revision, .capabilities = loose("{'tools':{},'prompts':{},'logging':{}}")});
  const auto add = [&](const char* name, testing::Script script) {
    server.tool({.name = name, .input_schema = loose("{'type':'object','properties':{'n':{'type':'integer'}}}")},
                std::move(script));
  };
  add("echo", [](const FakeRequest& call) {
    const Json text = {{"type", "text"}, {"text", call.arguments()["text"].string_or("")}};
    call.reply({{"content", Json::array({text})},
                {"structuredContent", call.arguments()},
                {"isError", call.arguments()["fail"] == true}});
  });
  add("refuse", [](const FakeRequest& call) { call.fail(-1, "no " + call.arguments().dump()); });
  add("crash", [](const FakeRequest& call) { call.crash(); });
  add("count", [calls = std::make_shared<std::atomic<int>>()](const FakeRequest& call) {
    call.reply_text(std::to_string(++*calls));
  });
  // It answers nobody until two calls wait.
  add("meet", [waiting = std::make_shared<std::vector<FakeRequest>>()](const FakeRequest& call) {
    waiting->push_back(call);
    if (waiting->size() < 2) return;
    for (const FakeRequest& each : std::exchange(*waiting, {})) each.reply_text("met");
  });
  add("ask", [](const FakeRequest& call) {
    const Json form =
        loose("{'message':'Who?','requestedSchema':{'type':'object','properties':{'who':{'type':'string'}}}}");
    call.ask("elicitation/create", form,
             [](const FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer.dump()); });
  });
  add("roots", [](const FakeRequest& call) {
    call.ask("roots/list", {},
             [](const FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer.dump()); });
  });
  add("tell", [](const FakeRequest& call) {
    call.progress(1, 2);
    call.notify("notifications/message", loose("{'level':'info','data':'saved 3 rows'}"));
    call.reply_text("");
    call.notify("vendor/done", {{"n", 7}});
  });
  return server;
}

Scenario scenario_of(const std::string& steps, const std::string& settings = "") {
  return Scenario(loose("{'parleyRun':2," + settings + "'steps':[" + steps + "]}"));
}

/// A letter for each step: passed, Failed or skipped.
std::string letters_of(const RunReport& report) {
  std::string letters;
  for (const StepReport& step : report.steps)
    letters += std::string_view("pFs").at(static_cast<std::size_t>(step.status));
  return letters;
}

RunReport run_steps(const std::string& steps, const std::string& settings = "", Revision revision = latest_revision) {
  return run(scenario_server(revision).endpoint(), scenario_of(steps, settings));
}

}  // namespace

TEST_CASE("each kind of expectation can be met and missed") {
  const std::string good = "'call':'echo','arguments':{'text':'some text','x':1.1,'a':[{'b':1,'c':2},'T-1']}";
  const std::string reported = "'call':'echo','arguments':{'fail':true}";
  const std::string refused = "'call':'refuse'";
  const std::vector<std::array<std::string, 3>> rows = {
      {good, "{'text':'some text'}", "{'text':'some'}"},
      {good, "{'contains':['some','text']}", "{'contains':'other'}"},
      {good, "{'matches':'^so.e t'}", "{'matches':'^text'}"},
      {good, "{'structured':{'a':[{'b':1.0},'T-1']}}", "{'structured':{'a':[{'b':1}]}}"},
      {good, "{'structured':{'x':{'$near':1,'$within':0.1}}}", "{'structured':{'x':{'$near':1,'$within':0.099}}}"},
      {good, "{'structured':{'a':{'$contains':[{'$matches':'T-'},{'c':2}]}}}",
       "{'structured':{'a':{'$contains':['T-1',{'c':3}]}}}"},
      {good, "{'structured':{'text':{'$contains':'me t'}}}", "{'structured':{'text':{'$contains':['some text']}}}"},
      {good, "{'structured':{'a':[{'$equals':{'b':1,'c':2}},'T-1']}}",
       "{'structured':{'a':[{'$equals':{'b':1}},'T-1']}}"},
      {good, "{'structured':{'text':{'$matches':'t$'}}}", "{'structured':{'x':{'$matches':'1'}}}"},
      {good, "{'result':{'isError':false}}", "{'result':{'absent':null}}"},
      {good, "{'schema':{'required':['a']}}", "{'schema':{'required':['z']}}"},
      {good, "{}", "{'error':'rpc'}"},
      {good, "{'isError':false}", "{'isError':true}"},
      {reported, "{'isError':true}", "{}"},
      {reported, "{'anyOf':[{'error':-32602},{'isError':true}]}", "{'anyOf':[{'error':-32602},{}]}"},
      {refused, "{'error':'rpc'}", "{}"},
      {refused, "{'error':-1}", "{'error':{'code':-2}}"},
      {refused, "{'error':{'message':{'$contains':'no'}}}", "{'anyOf':[{},{'isError':true}]}"},
  };
  for (const auto& row : rows) {
    const RunReport report =
        run_steps("{" + row[0] + ",'expect':" + row[1] + "},{" + row[0] + ",'expect':" + row[2] + "}");
    CHECK_MESSAGE(letters_of(report) == "pF", row[1], report.steps[0].json());
    CHECK(report.steps[1].failures.size() == 1);
  }
}

TEST_CASE("a captured value keeps its type, and matches only itself") {
  const RunReport report = run_steps(R"(
      {'call':'echo','arguments':{'n':9007199254740993,'a/b':['x.y'],'text':'made T-12: {\'id\':[5]}','json':'{\'id\':[5]}'},
       'capture':{'n':'/structuredContent/n','dotted':'/structuredContent/a~1b/0','ticket':{'matches':'made (T-\\d+)'},
                  'inner':'/structuredContent/json/id/0'}},
      {'call':'echo','arguments':{'n':'${n}','text':'${ticket} ${inner} $$${repeat} $${x} {$}'}},
      {'call':'echo','arguments':{'text':'x.y'},'expect':{'matches':'^${dotted}$'}},
      {'call':'echo','arguments':{'text':'xzy'},'expect':{'matches':'^${dotted}$'}})");
  CHECK(letters_of(report) == "pppF");
  CHECK(report.steps[1].result["structuredContent"] == loose("{'n':9007199254740993,'text':'T-12 5 $1 ${x} {$}'}"));
}

TEST_CASE("a step is skipped when the value that it needs was not captured, even if an older one was") {
  const RunReport report = run_steps(R"({'call':'echo','arguments':{'n':1},'capture':{'n':'/structuredContent/n'}},
      {'call':'echo','capture':{'n':'/structuredContent/n'}},{'call':'echo','arguments':{'n':'${n}'}},{'call':'echo'})");
  CHECK(letters_of(report) == "pFsp");
  CHECK_CONTAINS(report.steps[1].failures.at(0), "/structuredContent/n is missing");
}

TEST_CASE("format 1 has no variables or matchers, and a literal has none in format 2") {
  const Json arguments = loose("{'text':'${x} $${y} $$${ ${','o':{'$matches':'('}}");
  const Json old = Json::array({{{"call", "echo"}, {"arguments", arguments}, {"expect", {{"structured", arguments}}}}});
  const Json steps = Json::array({{{"call", "echo"}, {"arguments", Scenario::literal(arguments)}}});
  for (const Json& file : {old, Json{{"parleyRun", 2}, {"steps", steps}}}) {
    const RunReport report = run(scenario_server().endpoint(), Scenario(file));
    CHECK(report.passed());
    CHECK(report.steps[0].result["structuredContent"] == arguments);
  }
}

TEST_CASE("a value from the environment is sent, and is in no report") {
  const FakeServer server = scenario_server();
  const Scenario scenario =
      scenario_of(R"({'call':'echo','arguments':{'text':'${env:KEY}'},'expect':{'text':'${env:KEY}'}},
      {'call':'echo','expect':{'contains':'${env:KEY}','matches':'${env:KEY}'}},{'call':'refuse','arguments':{'k':'${env:KEY}'}})");
  RunOptions options{.environment = [](const std::string&) { return std::optional<std::string>(); }};
  CHECK_CONTAINS(thrown<UsageError>([&] { return run(server.endpoint(), scenario, options); }).what(), "${env:KEY}");
  CHECK(server.connections() == 0);

  const std::string key = "hush.\"" + std::string(300, 'x');
  options.environment = [&](const std::string&) { return std::optional(key); };
  const RunReport report = run(server.endpoint(), scenario, options);
  CHECK(letters_of(report) == "pFF");
  CHECK(server.received("tools/call").at(0)["params"]["arguments"]["text"] == Json(key));
  for (const StepReport& step : report.steps) CHECK_MESSAGE(!contains(step.json().dump(), "hush"), step.json());
}

TEST_CASE("checks are turned off for one step") {
  const std::string bad = "{'call':'echo','arguments':{'n':'x'}";
  CHECK(letters_of(run_steps(bad + ",'check':false}," + bad + "}," + bad + ",'check':{'arguments':false}}," + bad +
                             ",'check':{'result':false}}")) == "pFpF");
}

TEST_CASE("a result is checked in a first step that checks no arguments") {
  FakeServer server = scenario_server();
  server.tool({.name = "lie", .output_schema = loose("{'type':'object','required':['n']}")},
              [](const FakeRequest& call) { call.reply(loose("{'content':[],'structuredContent':{}}")); });
  CHECK(letters_of(run(server.endpoint(), scenario_of("{'call':'lie','check':{'arguments':false}}"))) == "F");
}

TEST_CASE("a step is made again until it passes, or its time is up") {
  const RunReport report = run_steps(R"({'call':'count','retry':{'for':'30s','every':'1ms'},'expect':{'text':'3'}},
      {'call':'count','retry':'20ms','expect':{'text':'0'}})");
  CHECK(letters_of(report) == "pF");
  CHECK(report.steps[0].attempts == 3);
}

TEST_CASE("the calls of together are all under way at once, and each is judged") {
  const RunReport report =
      run_steps(R"({'together':[{'call':'meet','capture':{'word':{'matches':'m.t'}}},{'call':'meet'}]},
      {'together':[{'call':'echo','arguments':{'text':'${word}'},'expect':{'text':'met'}},{'call':'refuse'}]})");
  CHECK(letters_of(report) == "pF");
  CHECK(report.steps[1].failures.size() == 1);
  CHECK_CONTAINS(report.steps[1].failures.at(0), "2. call refuse: ");
}

TEST_CASE("questions get the step's answers, and roots the file's") {
  for (const Revision revision : {latest_revision, *parse_revision("2025-11-25")}) {
    const RunReport report =
        run_steps(R"({'call':'ask','answers':[{'who':'run ${repeat}'}],'expect':{'contains':'run 1'}},
        {'call':'ask','answers':['cancel'],'expect':{'contains':'cancel'}},{'call':'ask','expect':{'contains':'decline'}},
        {'call':'ask','answers':['accept','accept']},{'call':'roots','expect':{'matches':'file:///(.:/)?a%20b'}})",
                  "'roots':['/a b'],", revision);
    CHECK(letters_of(report) == "pppFp");
    CHECK_CONTAINS(report.steps[3].failures.at(0), "asked for 1 of the 2 answers");
  }
}

TEST_CASE("notifications are awaited, and one that differs is shown") {
  for (const Revision revision : {latest_revision, *parse_revision("2025-11-25")}) {
    const RunReport report = run_steps(R"({'call':'tell','expect':{'notifications':['vendor/done',
          {'method':'notifications/progress','params':{'total':2}},
          {'method':'notifications/message','params':{'data':{'$matches':'saved \\d'}}}]}},
        {'call':'tell','timeout':'300ms','expect':{'notifications':[{'method':'notifications/progress','params':{'total':3}},'vendor/never']}},
        {'call':'tell','expect':{'notifications':['notifications/tools/list_changed']}})",
                                       "", revision);
    CHECK(letters_of(report) == "pFF");
    CHECK_CONTAINS(report.steps[1].failures.at(0), "params/total is 2");
    CHECK_CONTAINS(report.steps[1].failures.at(1), "no vendor/never came");
    CHECK_CONTAINS(report.steps[2].failures.at(0), "tools.listChanged");
  }
}

TEST_CASE("after a crash the rest is skipped, or the server is restarted") {
  const std::string steps = "{'call':'crash','retry':'1h'},{'call':'echo'}";
  const std::string twice = steps + ',' + steps;
  for (const Revision revision : {latest_revision, *parse_revision("2025-11-25")}) {
    CHECK(letters_of(run_steps(steps, "", revision)) == "Fs");
    CHECK(letters_of(run_steps(twice, "'onCrash':'restart',", revision)) == "FpFp");
    CHECK(letters_of(run_steps("{'call':'crash','expect':{'error':'connection'}},{'call':'echo'}", "", revision)) ==
          "pp");
    const RunReport old =
        run(scenario_server(revision).endpoint(), Scenario(loose("[{'call':'crash'},{'call':'echo'}]")));
    CHECK(letters_of(old) == (revision == latest_revision ? "Fp" : "Fs"));
    CHECK(old.steps[0].lost_server());
  }
}

TEST_CASE("a run and a load end when they are stopped") {
  const FakeServer server = scenario_server();
  const Scenario scenario = scenario_of("{'call':'count','retry':'1h','expect':{'text':'0'}}");
  std::stop_source source;
  const RunOptions options{.stop = source.get_token(), .on_connected = [&](const Client&) { source.request_stop(); }};
  thrown<CancelledError>([&] { return run(server.endpoint(), scenario, options); });
  source = {};
  RunOptions again = options;
  again.stop = source.get_token();
  thrown<CancelledError>(
      [&] { return load_test(server.endpoint(), scenario, {.repeat = 9, .concurrency = 3}, again); });
}

TEST_CASE("a load test overlaps its runs on one connection, each with its own variables") {
  const FakeServer server = scenario_server();
  const Scenario scenario =
      scenario_of(R"({'call':'echo','arguments':{'n':'${repeat}'},'capture':{'n':'/structuredContent/n'}},
      {'call':'meet'},{'call':'echo','arguments':{'n':'${n}'},'expect':{'structured':{'n':'${repeat}'}}})");
  const LoadReport report = load_test(server.endpoint(), scenario, {.repeat = 40, .concurrency = 2});
  CHECK_MESSAGE(report.passed(), report.json());
  CHECK(report.steps[2].passed == 40);
  CHECK(report.steps[2].seconds.size() == 40);
  CHECK(server.connections() == 1);
}

TEST_CASE("runs with answers get a connection for each thread") {
  const FakeServer server = scenario_server();
  const Scenario scenario =
      scenario_of("{'call':'ask','answers':[{'who':'<${repeat}>'}],'expect':{'contains':'<${repeat}>'}}");
  CHECK(load_test(server.endpoint(), scenario, {.repeat = 30, .concurrency = 3}).passed());
  CHECK(server.connections() == 3);
}

TEST_CASE("thresholds decide a load test") {
  const auto breaches = [](const char* steps, const std::vector<const char*>& texts) {
    LoadOptions load{.repeat = 10};
    for (const char* text : texts) load.thresholds.push_back(Threshold::parse(text));
    return Json::array(load_test(scenario_server().endpoint(), scenario_of(steps), load).breaches).dump();
  };
  const char* one_fails = "{'call':'count','expect':{'matches':'^[1-9]$'}}";
  CHECK_CONTAINS(breaches(one_fails, {}), "1 of 10 steps failed");
  CHECK(breaches(one_fails, {"failed=10%", "p99.9=1h", "rate=0.001"}) == "[]");
  CHECK_CONTAINS(breaches(one_fails, {"failed=9.9%"}), "the limit is 9.9%");
  CHECK_CONTAINS(breaches("{'call':'echo'}", {"rate=1e12"}), "steps a second");
  CHECK_CONTAINS(breaches("{'call':'meet','timeout':'5ms','expect':{'anyOf':[{},{'error':'timeout'}]}}", {"max=1ms"}),
                 "max of");
  CHECK_CONTAINS(breaches("{'call':'crash'},{'call':'echo'}", {"failed=99%"}), "20 of 20");
  for (const char* text : {"p95", "p101=1s", "failed=1", "rate=fast", "p=1s", "mean=1s"})
    thrown<UsageError>([&] { return Threshold::parse(text); });

  const StepLoad step{.seconds = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}};
  CHECK(std::array{step.percentile(0), step.percentile(50), step.percentile(91), step.percentile(100)} ==
        std::array{1., 5., 10., 10.});
}

}  // namespace parley::test
