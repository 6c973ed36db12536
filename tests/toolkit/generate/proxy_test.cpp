// What the types of a generated header allow, and how its methods follow the live server.
#include <cerrno>

#include "awkward.hpp"
#include "parley/testing/snapshot_server.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

namespace draw = awkward::draw;
using testing::FakeRequest;

template <class Arguments>
concept CanLeaveOutErrno = requires {
  Arguments{.any = "x"};
};
template <class Arguments>
concept CanLeaveOutTheRest = requires {
  Arguments{.errno_ = 1};
};
static_assert(!CanLeaveOutErrno<awkward::delete_::Arguments> && CanLeaveOutTheRest<awkward::delete_::Arguments>);
static_assert(!std::is_default_constructible_v<awkward::move::Arguments>);
static_assert(std::same_as<awkward::move::Point, draw::Point>);

struct Awkward {
  explicit Awkward(Revision revision = latest_revision) : fake(serve(revision)) {}

  testing::FakeServer serve(Revision revision) {
    contract.revision = revision;
    testing::FakeServer made = testing::fake_server(contract).enforce_contract(false);
    made.on("tools/call", [this](const FakeRequest& call) { call.reply({{"structuredContent", result}}); });
    return made.reply("prompts/get", {{"messages", Json::array()}})
        .reply("resources/read", {{"contents", Json::array()}});
  }
  Tool& tool(std::string_view name) { return *std::ranges::find(contract.tools, name, &Tool::name); }
  [[nodiscard]] Json last_call() const { return fake.received("tools/call").back()["params"]; }
  /// Sends the notification, and waits until the client has read it.
  void announce(std::string_view list) const {
    fake.notify("notifications/" + std::string(list) + "/list_changed");
    client.ping({.bypass_cache = true});
  }

  Snapshot contract = Snapshot::load(source_path("tests/toolkit/generate/awkward.json").string());
  Json result = {{"state", "done"}};
  testing::FakeServer fake;
  Client client = connect(fake.endpoint());
  awkward::Server server{client};
};

const draw::Arguments plain_drawing{
    .at = {.x = 1}, .label = nullptr, .shapes = std::vector<std::variant<draw::Circle, draw::Group>>()};

TEST_CASE("awkward names reach the server as it spells them") {
  const Awkward rig;
  rig.server.delete_({._2fa = true,
                      .class_ = awkward::delete_::Class::plus_1,
                      .dry_run_fbf5 = true,
                      .errno_ = 2,
                      .field = "a",
                      .fields_ = "b",
                      .nul_l = "c",
                      .u540d_u524d = "d"});
  CHECK(rig.last_call()["arguments"] == Json::parse(R"({"2fa": true, "class": "+1", "dry_run": true, "errno": 2,
                                                        "field": "a", "fields": "b", "nul\u0000l": "c", "名前": "d"})"));
  rig.server.get_sum_3c7c();
  CHECK(rig.last_call()["name"] == "get_sum");
  rig.server.get_sum_async_tool_async().get();
  CHECK(rig.last_call()["name"] == "get_sum_async");
  rig.server.verify_({.a = "x"});
  CHECK(rig.last_call()["name"] == "verify");
}

TEST_CASE("tags, nulls and tuples are written as the schema has them") {
  const Awkward rig;
  const draw::Circle circle{.centre = {.x = 2}};
  rig.server.draw(
      {.at = {.x = 1}, .label = "a", .layer = nullptr, .shapes = {draw::Group{.first = circle}}, .size = {{3, "px"}}});
  CHECK(rig.last_call()["arguments"] == Json::parse(R"({"at": {"x": 1}, "label": "a", "layer": null, "size": [3, "px"],
      "shapes": [{"kind": "group", "first": {"kind": "circle", "centre": {"x": 2}}}]})"));
  rig.server.move({.by = awkward::move::BySea{}, .to = circle.centre});
  CHECK(rig.last_call()["arguments"]["by"] == Json{{"mode", "sea"}});

  rig.server.review_prompt({.code = "x"});
  CHECK(rig.fake.received("prompts/get").back()["params"]["arguments"] == Json{{"code", "x"}});
  rig.server.file_resource({.owner = "a b", .path = std::vector<std::string>{"src", "x.c"}, .ref = "v1"});
  CHECK(rig.fake.received("resources/read").back()["params"]["uri"] == "repo://a%20b/files/src/x.c?ref=v1");
}

TEST_CASE("a result with a new field and new enum values still decodes") {
  Awkward rig;
  Tool tool = rig.tool("draw");
  std::string schema = tool.output_schema->dump();
  schema.replace(schema.find(R"("queued")"), 0, R"("paused",)");
  tool.output_schema = Json::parse(schema);
  rig.fake.tool(tool, {});
  rig.result = {{"state", "paused"}, {"eta", 5}, {"event", {{"type", "merged"}}}};
  const draw::Result result = rig.server.draw(plain_drawing, {.check_result = false});
  CHECK(result.state.text() == "paused");
  CHECK(result.additional_properties == Json{{"eta", 5}});
  CHECK(std::holds_alternative<Json>(*result.event));
  CHECK_CONTAINS(rig.server.verify().text(), "safe tools.draw.output.state");
}

TEST_CASE("a proxy lists once, and again after a change or a reconnect") {
  for (const Revision revision : {latest_legacy_revision, latest_revision}) {
    Awkward rig(revision);
    const auto listings = [&] { return rig.fake.received("tools/list").size(); };
    CHECK(listings() == 0);
    auto first = rig.server.get_sum_3c7c_async();
    auto second = rig.server.draw_async(plain_drawing);
    first.get();
    CHECK((second.get().state == draw::result::State::done));
    rig.server.get_sum_3c7c();
    CHECK(listings() == 1);

    const Tool original = rig.tool("get_sum");
    rig.fake.tool({.name = "get_sum", .input_schema = {{"required", Json::array({"unit"})}}}, {});
    rig.announce("tools");
    const auto error = thrown<ContractError>([&] { return rig.server.get_sum_3c7c(); });
    CHECK(error.capability() == "tools.get_sum.input.unit");
    CHECK(error.method() == "tools/call");
    CHECK_THROWS_AS(rig.server.get_sum_3c7c_async().get(), CapabilityError);
    CHECK(rig.fake.received("tools/call").size() == 3);
    rig.server.draw(plain_drawing);
    CHECK(listings() == 2);

    rig.fake.tool(original, {});
    rig.client.reconnect();
    rig.server.get_sum_3c7c();
  }
}

TEST_CASE("prompts and templates are compared too") {
  Awkward rig;
  for (int round = 0; round < 2; ++round) {
    rig.server.review_prompt({.code = "x"});
    rig.server.file_resource({.owner = "a", .path = "b"});
  }
  CHECK(rig.fake.received("prompts/list").size() == 1);
  CHECK(rig.fake.received("resources/templates/list").size() == 1);

  rig.fake.prompt({.name = "review"}, {}).reply("resources/templates/list", {{"resourceTemplates", Json::array()}});
  rig.announce("prompts");
  rig.announce("resources");
  CHECK_CONTAINS(thrown<ContractError>([&] { return rig.server.review_prompt({.code = "x"}); }).what(),
                 "prompts.review.arguments.code: the argument was removed");
  CHECK_CONTAINS(thrown<ContractError>([&] { return rig.server.file_resource({.owner = "a", .path = "b"}); }).what(),
                 "the template was removed");
}

TEST_CASE("a call that is sent again after a reconnect is compared again") {
  Awkward rig;
  rig.fake.on("tools/call", [&](const FakeRequest& call) {
    rig.fake.reply("tools/list", {{"tools", Json::array()}});
    call.crash();
  });
  CHECK_THROWS_AS(rig.server.get_sum_3c7c({}, {.repeatable = true}), ContractError);
  CHECK(rig.fake.received("tools/call").size() == 1);
}

TEST_CASE("a listing that fails is not taken for a missing tool") {
  Awkward rig;
  rig.fake.on("tools/list", [](const FakeRequest& list) { list.fail(rpc_code::internal_error, "busy"); });
  CHECK_THROWS_AS(rig.server.get_sum_3c7c(), RpcError);
}

}  // namespace
}  // namespace parley::test
