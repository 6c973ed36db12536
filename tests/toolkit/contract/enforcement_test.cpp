#include "parley/check.hpp"
#include "parley/testing/snapshot_server.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

Snapshot ticket_contract(Revision revision) {
  return {.revision = revision,
          .capabilities = loose("{'tools':{},'prompts':{},'resources':{},'completions':{}}"),
          .tools =
              {{.name = "show",
                .input_schema = loose(
                    "{'type':'object','required':['depth'],'properties':{'ticket':{'type':'integer'},"
                    "'depth':{'default':1},'by':{'$ref':'#/$defs/"
                    "user'},'more':{'type':'object','nullable':true}},'$defs':{'user':{'properties':{'name':{}}}}}"),
                .output_schema = loose(
                    "{'type':'object','properties':{'result':{'type':'integer','minimum':1}},'required':['result']}")}},
          .resources = {{.uri = "note://a"}},
          .templates = {{.uri_template = "ticket://{id}/text"}},
          .prompts = {{.name = "greet", .arguments = {{.name = "who", .required = true}}}}};
}

}  // namespace

TEST_CASE("a fake made from a contract passes a check with its own answers") {
  for (const Revision revision : all_revisions) {
    const CheckReport report = check(testing::fake_server(ticket_contract(revision)).endpoint(), {.calls = {{"show"}}});
    CHECK_MESSAGE(report.passed(Severity::warning), report.json());
  }
}

TEST_CASE("a fake made from a contract refuses what the contract lacks, before any script runs") {
  for (const Revision revision : {latest_legacy_revision, latest_revision}) {
    testing::FakeServer server = testing::fake_server(ticket_contract(revision));
    server.on("tools/call", [](const testing::FakeRequest& call) { call.reply_text("3"); });
    const Client client = connect(server.endpoint());
    const auto refusal = [&](const char* method, const char* params) -> std::string {
      return thrown<RpcError>([&] { return client.request(method, loose(params)); }).message();
    };
    CHECK_CONTAINS(refusal("tools/call", "{'name':'shwo'}"), "Not found");
    CHECK_CONTAINS(refusal("tools/call", "{'name':'show','arguments':{'tikcet':1}}"), "/tikcet is not declared");
    CHECK_CONTAINS(refusal("tools/call", "{'name':'show','arguments':{'by':{'nmae':1}}}"), "/by/nmae is not declared");
    CHECK_CONTAINS(refusal("tools/call", "{'name':'show','arguments':{'ticket':'1'}}"), "/ticket");
    CHECK_CONTAINS(refusal("prompts/get", "{'name':'greet'}"), "who");
    CHECK_CONTAINS(refusal("resources/read", "{'uri':'ticket://1/html'}"), "Not found");
    CHECK_CONTAINS(refusal("resources/subscribe", "{'uri':'note://a'}"), "Method not found");

    const ToolResult result = client.tools().call("show", loose("{'ticket':1,'more':{'any':1}}"));
    CHECK(result.text() == "3");
    CHECK(client.tools().call("show", {{"more", nullptr}}).text() == "3");
    CHECK(result.structured_content == loose("{'result':3}"));
    CHECK(client.resources().read("ticket://1/text").contents.at(0).uri == "ticket://1/text");
  }
}

TEST_CASE("a fake made from a contract holds its scripts to it") {
  testing::FakeServer server = testing::fake_server(ticket_contract(latest_revision));
  const Client client = connect(server.endpoint());
  const auto call_with = [&](const char* result) {
    server.on_tool("show", [result](const testing::FakeRequest& call) { call.reply(loose(result)); });
    return client.tools().call("show");
  };
  const auto refusal = [&](const char* result) -> std::string {
    return thrown<RpcError>([&] { return call_with(result); }).message();
  };
  CHECK_CONTAINS(refusal("{'structuredContent':{'result':0}}"), "/structuredContent/result");
  CHECK_CONTAINS(refusal("{'content':[]}"), "/structuredContent is missing");
  CHECK_CONTAINS(refusal("{'content':[{'type':'json'}],'isError':true}"), "/content/0/type");
  CHECK(call_with("{'structuredContent':{'result':7}}").text() == R"({"result":7})");
  CHECK(call_with("{'content':[],'isError':true}").is_error);
  CHECK_THROWS_AS(server.on_tool("shwo", {}), UsageError);
}

TEST_CASE("the oldest revision that a server accepts is found, stored, and served") {
  for (const Revision newest : all_revisions) {
    for (const Revision oldest : all_revisions) {
      if (oldest > newest) continue;
      Snapshot contract = ticket_contract(newest);
      contract.oldest_revision = oldest;
      CHECK(find_oldest_revision(testing::fake_server(Snapshot::parse(contract.dump())).endpoint(), newest) == oldest);
    }
  }
}

}  // namespace parley::test
