#include "parley/check.hpp"

#include <set>

#include "parley/testing/snapshot_server.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

using testing::FakeRequest;
using testing::FakeServer;
using testing::Fault;

const Json any_object = {{"type", "object"}};

FakeServer honest_server(Revision revision) {
  FakeServer server(
      {.revision = revision, .capabilities = loose("{'tools':{},'logging':{},'resources':{'subscribe':true}}")});
  server.resource({.uri = "note://a"}, "text");
  return server.tool({.name = "t", .input_schema = any_object},
                     [](const FakeRequest& call) { call.reply_text("done"); });
}

void declare_also(FakeServer& server, const char* key) {
  server.declare(loose("{'tools':{},'logging':{},'resources':{'subscribe':true}}").set(key, {}));
}

/// Lists no tools, after doing something else.
void while_listing(FakeServer& server, void (*mischief)(const FakeRequest&)) {
  server.on("tools/list", [mischief](const FakeRequest& request) {
    mischief(request);
    request.reply({{"tools", Json::array()}});
  });
}

void refuse(FakeServer& server, const char* method, std::int64_t code) {
  server.on(method, [code](const FakeRequest& request) { request.fail(code, "no"); });
}

constexpr const char* unknown_method = "parley/parley-check-no-such-thing";

struct Lie {
  std::string rule;
  const char* words;
  void (*plant)(FakeServer&);
};

// clang-format off
const std::vector<Lie> lies = {
    {"declared_but_not_served", "tools/list", [](FakeServer& s) { refuse(s, "tools/list", -32601); }},
    {"declared_but_not_served", "resources/read", [](FakeServer& s) { refuse(s, "resources/read", -32601); }},
    {"declared_but_not_served", "resources/templates/list", [](FakeServer& s) { refuse(s, "resources/templates/list", -32601); }},
    {"declared_but_not_served", "resources.subscribe", [](FakeServer& s) { refuse(s, "resources/subscribe", -32601); refuse(s, "subscriptions/listen", -32601); }},
    {"declared_but_not_served", "completion/complete", [](FakeServer& s) { declare_also(s, "completions"); }},
    {"served_but_not_declared", "prompts/list", [](FakeServer& s) { s.reply("prompts/list", loose("{'prompts':[]}")); }},
    {"served_but_not_declared", "completions", [](FakeServer& s) { s.reply("completion/complete", loose("{'completion':{'values':[]}}")); }},
    {"undeclared_notification", "tools.listChanged", [](FakeServer& s) { while_listing(s, [](const FakeRequest& r) { r.notify("notifications/tools/list_changed"); }); }},
    {"undeclared_request", "roots/list", [](FakeServer& s) { while_listing(s, [](const FakeRequest& r) { r.send_raw(R"({"jsonrpc":"2.0","id":"x","method":"roots/list"})"); }); }},
    {"noise", "Server started", [](FakeServer& s) { while_listing(s, [](const FakeRequest& r) { r.send_raw("Server started"); }); }},
    {"unknown_method", "-32602", [](FakeServer& s) { refuse(s, unknown_method, -32602); }},
    {"unknown_method", "a result", [](FakeServer& s) { s.reply(unknown_method, {}); }},
    {"request_failed", "an unknown method failed", [](FakeServer& s) { s.inject(unknown_method, {.kind = Fault::Kind::crash, .times = 99}); }},
    {"request_failed", "tools/list failed with -32603", [](FakeServer& s) { refuse(s, "tools/list", -32603); }},
    {"invalid_schema", "/properties/a/type", [](FakeServer& s) { s.reply("tools/list", loose("{'tools':[{'name':'a','inputSchema':{'type':'object','properties':{'a':{'type':'int'}}}}]}")); }},
    {"invalid_schema", "lacks", [](FakeServer& s) { s.reply("tools/list", loose("{'tools':[{'name':'a'}]}")); }},
    {"duplicate_entry", "note://a", [](FakeServer& s) { s.reply("resources/list", loose("{'resources':[{'uri':'note://a','name':'a'},{'uri':'note://a','name':'a'}]}")); }},
    {"cursor_loop", "again", [](FakeServer& s) { s.reply("tools/list", loose("{'tools':[],'nextCursor':'again'}")); }},
    {"invalid_result", "/contents/0", [](FakeServer& s) { s.reply("resources/read", loose("{'contents':[{'uri':'note://a'}]}")); }},
    {"request_failed", "note://a", [](FakeServer& s) { refuse(s, "resources/read", -32603); }},
    {"invalid_result", "/tools", [](FakeServer& s) { s.reply("tools/list", loose("{'tools':7}")); }},
    {"invalid_result", "/tools/0", [](FakeServer& s) { s.reply("tools/list", loose("{'tools':[null]}")); }},
};
// clang-format on

}  // namespace

TEST_CASE("an honest server passes on every revision that it accepts, and no tool is called") {
  for (const Revision newest : all_revisions) {
    const FakeServer server = honest_server(newest);
    const CheckReport report = check(server.endpoint());
    INFO(report.json());
    CHECK(report.passed());
    REQUIRE(report.runs.size() == 2 * all_revisions.size());
    for (const CheckRun& run : report.runs) {
      CHECK(!run.refusal == (is_modern(newest) ? run.revision == newest : run.revision <= newest));
      CHECK(run.tools == (run.refusal ? 0 : 1));
    }
    CHECK(server.received("tools/call").empty());
  }
}

TEST_CASE("each planted lie is found once, and nothing else, in both eras") {
  for (const Revision revision : {latest_legacy_revision, latest_revision}) {
    for (const Lie& lie : lies) {
      FakeServer server = honest_server(revision);
      lie.plant(server);
      const CheckReport report = check(server.endpoint(), {.revision = revision});
      INFO(std::string(lie.words), " ", report.json());
      std::vector<std::string> rules;
      for (const Finding& finding : report.findings()) rules.push_back(finding.rule);
      CHECK(rules == std::vector{lie.rule});
      CHECK_CONTAINS(to_json(report.findings()).dump(), lie.words);
    }
  }
}

TEST_CASE("the matrix shows which client a lie is told to") {
  FakeServer server = honest_server(latest_legacy_revision);
  server.on("initialize", [](const FakeRequest& request) {
    Json capabilities = loose("{'tools':{},'logging':{},'resources':{'subscribe':true}}");
    if (request.params()["capabilities"].contains("sampling")) capabilities.erase("tools");
    request.reply({{"protocolVersion", "2025-11-25"},
                   {"capabilities", capabilities},
                   {"serverInfo", {{"name", "s"}, {"version", "1"}}}});
  });
  const CheckReport report = check(server.endpoint(), {.revision = latest_legacy_revision});
  REQUIRE(report.runs.size() == 2);
  CHECK(report.runs[0].findings.empty());
  REQUIRE(report.runs[1].findings.size() == 1);
  CHECK(report.runs[1].findings[0].id == "served_but_not_declared:tools/list");
}

TEST_CASE("a request that is never answered is a finding") {
  FakeServer server = honest_server(latest_revision);
  server.inject(unknown_method, {.kind = Fault::Kind::drop});
  CHECK_CONTAINS(check(server.endpoint(), {.timeout = std::chrono::milliseconds(300)}).json().dump(),
                 "an unknown method was not answered");
}

TEST_CASE("a tool that check is told to call is held to its output schema") {
  FakeServer server = honest_server(latest_revision);
  server.tool({.name = "u", .input_schema = any_object, .output_schema = loose("{'type':'object','required':['n']}")},
              [](const FakeRequest& call) {
                call.reply({{"structuredContent", {}}});
              });
  CHECK(check(server.endpoint(), {.calls = {{"t"}}}).passed());
  CHECK(check(server.endpoint(), {.calls = {{"u"}}}).findings().at(0).rule == "invalid_result");
  CHECK(check(server.endpoint(), {.calls = {{"none"}}}).findings().at(0).rule == "request_failed");
}

TEST_CASE("each tool is called once, and every resource and prompt is tried up to the bound") {
  FakeServer server = honest_server(latest_legacy_revision);
  declare_also(server, "prompts");
  for (const char* uri : {"note://b", "note://c", "note://d"}) server.resource({.uri = uri}, "text");
  const auto answering = [](const char* result) {
    return [result](const FakeRequest& request) { request.reply(loose(result)); };
  };
  server.prompt({.name = "fine"}, answering("{'messages':[]}"));
  server.prompt({.name = "flat", .arguments = {{.name = "a", .required = true}}},
                answering("{'messages':[{'role':'user','content':'hi'}]}"));
  server.prompt({.name = "picky", .arguments = {{.name = "a", .required = true}}},
                [](const FakeRequest& request) { request.fail(-32602, "no"); });
  server.tool({.name = "odd"}, answering("{'content':[{'type':'json'}]}"));

  std::vector<std::string> ids;
  for (const Finding& finding : check(server.endpoint(), {.calls = {{"t"}, {"odd"}}, .max_items = 3}).findings())
    ids.push_back(finding.id);
  CHECK(ids == std::vector<std::string>{"invalid_result:prompts.flat", "invalid_result:tools.odd",
                                        "not_tried:prompts.picky", "not_tried:resources"});
  CHECK(server.received("tools/call").size() == 2);
  std::set<std::string> read;
  for (const Json& request : server.received("resources/read")) read.emplace(request["params"]["uri"].as_string());
  CHECK(read == std::set<std::string>{"note://a", "note://b", "note://c"});
}

TEST_CASE("only errors fail, each is reported once, and a waiver lets one pass") {
  FakeServer server = honest_server(latest_legacy_revision);
  refuse(server, unknown_method, -32602);
  CHECK(check(server.endpoint()).passed());
  CHECK(!check(server.endpoint()).passed(Severity::warning));

  while_listing(server, [](const FakeRequest& request) { request.send_raw("request " + request.id().dump()); });
  refuse(server, "resources/read", -32603);
  CheckReport report = check(server.endpoint());
  REQUIRE(report.findings().size() == 3);
  CHECK(!report.accept({{"noise", "a library prints", report.findings()[0].message}, {"cursor_loop", "old"}}).passed());
  CHECK(report.accept({{R"(request_failed:resources["note://a"])", "needs a login"}}).passed());
  CHECK(report.stale_waivers == std::vector<Waiver>{{"cursor_loop", "old"}});
}

TEST_CASE("a schema that a model API would refuse is a note") {
  FakeServer server = honest_server(latest_revision);
  server.tool({.name = "u", .input_schema = loose("{'type':'object','properties':{'tags':{'type':'array'}}}")}, {});
  const CheckReport report = check(server.endpoint());
  CHECK(report.passed(Severity::warning));
  REQUIRE(report.findings().size() == 1);
  CHECK(report.findings()[0].id == "model_api:tools.u");
  CHECK_CONTAINS(report.findings()[0].message, "OpenAI would refuse it: /properties/tags");
}

TEST_CASE("content that only an older revision lacks is a warning") {
  FakeServer server = honest_server(latest_legacy_revision);
  declare_also(server, "prompts");
  server.prompt({.name = "p"}, [](const FakeRequest& request) {
    request.reply(loose("{'messages':[{'role':'user','content':{'type':'resource_link','uri':'a:b','name':'n'}}]}"));
  });
  CHECK(check(server.endpoint()).findings().at(0).severity == Severity::warning);
}

TEST_CASE("a snapshot leaves out the endpoint's secrets, and one that never settles is an error") {
  FakeServer server = honest_server(latest_revision);
  server.resource({.uri = "note://a?key=hush-hush"}, "");
  const Endpoint endpoint = server.endpoint();
  endpoint.secrets.add("hush-hush");
  CHECK(snapshot(connect(endpoint)).resources.at(1).uri == "note://a?key=[redacted]");

  server.on("tools/list", [](const FakeRequest& request) {
    request.reply({{"tools", Json::array({{{"name", "clock"}, {"description", request.id().dump()}}})}});
  });
  CHECK_CONTAINS(thrown<ProtocolError>([&] { return snapshot(connect(endpoint)); }).what(), "tools.clock");
}

TEST_CASE("a check can be stopped") {
  FakeServer server = honest_server(latest_revision);
  std::stop_source stop;
  server.on("tools/list", [&](const FakeRequest& /*request*/) { stop.request_stop(); });
  thrown<CancelledError>([&] { return check(server.endpoint(), {.stop = stop.get_token()}); });
}

TEST_CASE("a fake built from a snapshot gives the same snapshot, and can then be scripted") {
  for (const Revision revision : all_revisions) {
    FakeServer original = honest_server(revision);
    declare_also(original, "prompts");
    original.prompt({.name = "p", .arguments = {{.name = "a", .required = true}}}, {});
    original.resource_template({.uri_template = "note://{day}"});
    const Snapshot taken =
        snapshot(connect(original.endpoint(), {.handlers = declining_handlers(every_client_capability())}));
    CHECK(taken.client_capabilities.contains("sampling"));
    CHECK(taken.tools.size() + taken.prompts.size() + taken.resources.size() + taken.templates.size() == 4);

    FakeServer rebuilt = testing::fake_server(Snapshot::parse(taken.dump()));
    const Client client = connect(rebuilt.endpoint(), {.handlers = declining_handlers(taken.client_capabilities)});
    CHECK(snapshot(client).dump() == taken.dump());
    CHECK(client.tools().call("t").text() == "The result of t");
    rebuilt.tool(taken.tools.at(0), [](const FakeRequest& call) { call.reply_text("scripted"); });
    CHECK(client.tools().call("t").text() == "scripted");
  }
}

TEST_CASE("a snapshot has the tools that a server adds just after the handshake") {
  FakeServer server = honest_server(latest_legacy_revision);
  server.on("tools/list", [first = std::make_shared<bool>(true)](const FakeRequest& request) {
    request.reply(loose(std::exchange(*first, false) ? "{'tools':[]}" : "{'tools':[{'name':'late'}]}"));
  });
  CHECK(snapshot(connect(server.endpoint())).tools.size() == 1);
}

}  // namespace parley::test
