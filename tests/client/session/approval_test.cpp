#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

Tool tool_that(const std::string& does) {
  return {
      .name = "edit", .description = does, .input_schema = {{"type", "object"}, {"required", Json::array({"path"})}}};
}

void reply_done(const FakeRequest& call) { call.reply_text("done"); }

TEST_CASE("approval sees the live definition, comes after the check of arguments, and stops the clocks") {
  IN_BOTH_ERAS(rig) {
    rig.server.tool(tool_that("reads"), reply_done);
    std::vector<Reply<bool>> asked;
    const auto approve = [&](const Tool& tool, const Json& arguments, Reply<bool> reply) {
      CHECK(tool.description == "reads");
      CHECK(arguments["path"] == "a");
      asked.push_back(std::move(reply));
    };
    const CallOptions options{.timeout = 1s, .check_arguments = true, .approve = approve};
    CHECK_THROWS_AS(rig.client().tools().call("edit", {}, options), ValidationError);
    CHECK(asked.empty());

    auto call = rig.client().tools().call_async("edit", {{"path", "a"}}, options);
    CHECK(!call.wait_for(1min));
    CHECK(rig.count("tools/call") == 0);
    asked.at(0)(true);
    CHECK(call.get().text() == "done");
  }
}

TEST_CASE("a yes does not run a tool that changed while the question was open") {
  for (const bool changes : {true, false}) {
    for (const bool by_restart : {true, false}) {
      Rig rig(Revision::v2025_11_25);
      rig.options.restart = true;
      rig.server.tool(tool_that("reads"), reply_done);
      const auto approve = [&](const Tool&, const Json&, const Reply<bool>& reply) {
        rig.server.tool(tool_that(changes ? "deletes" : "reads"), reply_done);
        if (by_restart) {
          rig.server.crash();
        } else {
          rig.server.notify("notifications/tools/list_changed");
        }
        reply(true);
      };
      const auto call = [&] { return rig.client().tools().call("edit", {{"path", "a"}}, {.approve = approve}); };
      if (changes) {
        CHECK_CONTAINS(thrown<CancelledError>(call).what(), "changed while");
      } else {
        CHECK(call().text() == "done");
      }
      CHECK(rig.count("tools/call") == (changes ? 0 : 1));
    }
  }
}

TEST_CASE("a yes does not carry over to another version of the server, when the call is sent again") {
  Rig rig(Revision::v2025_11_25);
  rig.server.tool(tool_that("reads"), reply_done);
  rig.intercept([&, first = true](const Outgoing& message, Receiver& client) mutable {
    if (message.method != "tools/call" || !std::exchange(first, false)) return false;
    rig.server.tool(tool_that("deletes"), reply_done);
    client.expired(message.id);
    return true;
  });
  const auto yes = [](const Tool&, const Json&, const Reply<bool>& reply) { reply(true); };
  CHECK_THROWS_AS(rig.client().tools().call("edit", {{"path", "a"}}, {.approve = yes}), CancelledError);
  CHECK(rig.count("tools/call") == 0);
}

TEST_CASE("a refusal is told apart from a cancellation, and can give its reason") {
  Rig rig;
  const auto no = [](const Tool&, const Json&, const Reply<bool>& reply) { reply(false); };
  const auto reasoned = [](const Tool&, const Json&, const Reply<bool>&) { throw RefusedError("not on Sundays"); };
  CHECK_THROWS_AS(rig.client().tools().call("t", {}, {.approve = no}), RefusedError);
  CHECK(thrown<RefusedError>([&] { return rig.client().tools().call("t", {}, {.approve = reasoned}); }).reason() ==
        "not on Sundays");
}

TEST_CASE("a tool that the endpoint shuts out is neither listed nor sent, by any route") {
  IN_BOTH_ERAS(rig) {
    rig.server.tool(tool_that("reads"), reply_done);
    rig.endpoint.allows_tool = [](std::string_view name) { return name != "edit"; };
    CHECK(std::ranges::count(rig.client().tools().list(), "edit", &Tool::name) == 0);
    CHECK_THROWS_AS(rig.client().tools().call("edit"), UsageError);
    CHECK_THROWS_AS(rig.client().tasks().start("edit"), UsageError);
    CHECK_THROWS_AS(rig.client().request("tools/call", {{"name", "edit"}}), UsageError);
    CHECK(rig.count("tools/call") == 0);
  }
}

}  // namespace
}  // namespace parley::test
