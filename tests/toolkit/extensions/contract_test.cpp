#include "parley/check_extensions.hpp"
#include "parley/diff.hpp"
#include "parley/hub_extensions.hpp"
#include "parley/testing/fake_extensions.hpp"
#include "parley/testing/snapshot_server.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

struct ExtendedServer {
  explicit ExtendedServer(const std::string& form = "A") {
    serve_form(form);
    events.add({.name = "mail", .delivery = {"push", "poll"}, .payload_schema = {{"required", Json::array({"from"})}}});
  }
  void serve_form(const std::string& form) {
    skills.add("pdf", {{"SKILL.md", "---\nname: pdf\ndescription: Forms\n---\n"}, {"form.md", form}});
  }
  [[nodiscard]] Snapshot contract() const { return snapshot(connect(server.endpoint())); }

  testing::FakeServer server{{.capabilities = testing::extension_capabilities()}};
  testing::FakeSkills skills{server};
  testing::FakeEvents events{server};
};

TEST_CASE("a snapshot records skills and events, and a fake serves them from it") {
  const Snapshot contract = ExtendedServer().contract();
  CHECK(contract.json()["skills"][0]["frontmatter"]["name"] == "pdf");
  CHECK(contract.json()["events"][0]["delivery"] == Json::array({"poll", "push"}));
  CHECK(Snapshot::parse(contract.dump()).dump() == contract.dump());
  const Client client = connect(testing::fake_server(contract).endpoint());
  CHECK(diff(contract, snapshot(client)).changes.empty());
  CHECK(Skills(client).get("skill://pdf/SKILL.md").name() == "pdf");
  CHECK_THROWS_AS(Snapshot::parse(contract.json().set("skills", Json::array({1})).dump()), UsageError);
}

TEST_CASE("a diff classes changes to skills and events, but not a list that was never recorded") {
  ExtendedServer changing;
  const Snapshot before = changing.contract();
  changing.serve_form("B");
  changing.events.add({.name = "mail", .delivery = {"push", "webhook"}});
  changing.events.add({.name = "call", .delivery = {"poll"}});
  const Snapshot after = changing.contract();
  const std::string changes = diff(before, after).text();
  CHECK_CONTAINS(changes, "review skills");
  CHECK_CONTAINS(changes, "form.md");
  CHECK_CONTAINS(changes, "breaking events.mail.delivery: \"poll\" is no longer offered");
  CHECK_CONTAINS(changes, "safe events.mail.delivery: \"webhook\" is now offered");
  CHECK_CONTAINS(changes, "breaking events.mail.payload");
  CHECK_CONTAINS(changes, "safe events.call");

  const Snapshot older = Snapshot::parse(before.json().erase("skills").erase("events").dump());
  CHECK(!older.json().contains("skills"));
  CHECK(diff(older, after).changes.empty());
  CHECK(diff(after, older).changes.empty());
}

TEST_CASE("a check verifies skills, and the schemas of events") {
  ExtendedServer served;
  const auto ids = [&] {
    std::string all;
    const CheckOptions options{.revision = latest_revision, .audit_more = check_extensions};
    for (const Finding& finding : check(served.server.endpoint(), options).findings()) all += finding.id + ' ';
    return all;
  };
  CHECK(ids().empty());
  served.server.resource({.uri = "skill://pdf/form.md", .name = "form.md"}, "B");
  served.events.add({.name = "odd", .delivery = {"poll"}, .input_schema = {{"type", "text"}}});
  CHECK(ids() == "invalid_schema:events.odd.input invalid_skill:skills.skill://pdf/SKILL.md ");
}

TEST_CASE("in a hub, a skill belongs to its server") {
  const ExtendedServer one("1");
  const ExtendedServer two("2");
  ExtendedServer broken;
  const Snapshot stored = two.contract();
  broken.server.on("skills/list", [](const testing::FakeRequest& request) { request.fail(1, "down"); });
  const Hub hub({{.name = "broken", .endpoint = broken.server.endpoint()},
                 {.name = "one", .endpoint = one.server.endpoint()},
                 {.name = "two", .endpoint = two.server.endpoint(), .snapshot = stored},
                 {.name = "denied", .endpoint = one.server.endpoint()}},
                {.deny = {{.server = "denied"}}});
  hub.wait();
  const Gathered<Skill> skills = list_skills(hub);
  REQUIRE(skills.items.size() == 2);
  CHECK(thrown<RpcError>([&] { std::rethrow_exception(skills.failures.at(0)); }).server_name() == "broken");
  CHECK(list_event_types(hub).items.at(2).server == "two");
  CHECK(hub.status("two").state == ServerState::stored);

  CHECK(skills.items[0].uri == skills.items[1].uri);
  CHECK(read_skill(hub, skills.items[0], "form.md").bytes == "1");
  CHECK(read_skill(hub, skills.items[1], "form.md").bytes == "2");
  CHECK_THROWS_AS(Skills(*hub.open("one")).read(skills.items[1]), UsageError);
  CHECK_THROWS_AS(hub.open("denied"), UsageError);
}

}  // namespace
}  // namespace parley::test
