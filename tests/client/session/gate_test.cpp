#include <set>

#include "client/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

Json without_path(const Json& object, std::string_view path) {
  if (object.contains(path)) return Json(object).erase(path);
  const std::string_view key = path.substr(0, path.find('.'));
  return Json(object).set(key, without_path(object[key], path.substr(key.size() + 1)));
}

TEST_CASE("every gated method, in every revision, throws before a byte is sent") {
  for (const Revision revision : all_revisions) {
    for (const FacadeUse& use : every_facade_use()) {
      const Method* method = find_method(use.action, revision);
      if (method != nullptr && method->capability.empty()) continue;
      CAPTURE(to_string(revision));
      CAPTURE(static_cast<int>(use.action));
      const Json declared =
          method != nullptr ? without_path(every_capability(), method->capability) : every_capability();
      Rig rig(revision, declared);
      const Client& client = rig.client();
      const std::size_t before = rig.server.received().size();

      CHECK_THROWS_AS(use.start(client), CapabilityError);
      const auto error = thrown<CapabilityError>([&] { use.run(client); });
      rig.loop.advance(1s);
      CHECK(rig.server.received().size() == before);
      CHECK(error.kind() == ErrorKind::capability);
      CHECK(error.capability() == (method != nullptr ? method->capability : ""));
      CHECK((method == nullptr || error.method() == method->name));
      CHECK(!error.method().empty());
      CHECK(error.server() == "fake");
      CHECK(error.revision() == revision);
      CHECK(error.declared() == declared);
      CHECK(error.to_json()["capability"] == error.capability());
    }
  }
}

TEST_CASE("every method works when it is declared") {
  std::set<Action> covered;
  for (const Revision revision : all_revisions) {
    for (const FacadeUse& use : every_facade_use()) {
      const Method* method = find_method(use.action, revision);
      if (method == nullptr) continue;
      CAPTURE(method->name);
      Rig rig(revision);
      use.run(rig.client());
      covered.insert(use.action);
      CHECK(rig.diagnostics.empty());
      if (use.action != Action::get_task) CHECK((rig.count(method->name) == 0) == (method->kind == MethodKind::local));
    }
  }
  // The others are steps inside a subscription or a task.
  covered.insert({Action::unsubscribe, Action::task_result, Action::update_task});
  for (const Method& method : method_table()) CHECK(covered.contains(method.action));
}

TEST_CASE("the manual's table is the method table") {
  const std::string manual = read_file(source_path("docs/capabilities.md"));
  for (const Method& method : method_table()) {
    const std::string needs = method.capability.empty() ? "nothing" : '`' + std::string(method.capability) + '`';
    const std::string first(to_string(method.first));
    const std::string revisions = method.last == latest_revision ? first + " on"
                                  : method.first == method.last  ? first
                                                                 : first + " to " + std::string(to_string(method.last));
    CHECK_CONTAINS(manual, internal::concat("| `", method.name, "` | ", needs, " | ", revisions, " |"));
  }
}

TEST_CASE("servers that declare little, nothing or the unknown all connect") {
  for (const Revision revision : all_revisions) {
    Rig tools_only(revision, {{"tools", {}}});
    CHECK(tools_only.client().tools());
    CHECK(!tools_only.client().prompts());
    Rig nothing(revision, {});
    CHECK(nothing.client().capabilities().paths().empty());
    CHECK(bool(nothing.client().completions()) == (revision == Revision::v2024_11_05));

    Rig novel(revision, {{"workflows", {{"run", true}}}});
    novel.server.reply("workflows/run", {{"ran", true}});
    CHECK(novel.client().request("workflows/run", {}, {.capability = "workflows.run"})["ran"] == true);
    const auto error = thrown<CapabilityError>(
        [&] { return novel.client().request_async("workflows/stop", {}, {.capability = "workflows.stop"}); });
    CHECK(error.method() == "workflows/stop");
    CHECK(novel.count("workflows/stop") == 0);
  }
}

TEST_CASE("presence is support, and the longest key wins") {
  const Capabilities capabilities(
      Json::parse(
          R"({"tools":[],"prompts":true,"logging":null,"completions":false,"zero":0,"resources":{"subscribe":false},
                      "extensions":{"a.b/c":{"d":1},"a":{"b/c":{"e":1}}}})"),
      {{"extensions", {{"com.example", {{"x", true}}}}}});
  for (const char* path : {"tools", "prompts", "zero", "resources", "extensions.a.b/c", "extensions.a.b/c.d",
                           "serverInfo.extensions.com.example.x"})
    CHECK(capabilities.has(path));
  for (const char* path : {"logging", "completions", "resources.subscribe", "tools.listChanged", "extensions.a.b/c.e",
                           "", ".", "tools.", "serverInfo"})
    CHECK(!capabilities.has(path));
}

TEST_CASE("tools that are served but not declared need assume") {
  Rig honest(latest_revision, {});
  CHECK_CONTAINS(thrown<CapabilityError>([&] { return honest.client().tools().list(); }).what(), "assume");

  Rig assuming(latest_revision, {});
  assuming.options.assume = {"tools", "resources.subscribe"};
  CHECK(assuming.client().tools().list().size() == 1);
  CHECK(assuming.client().resources());
  CHECK(!assuming.client().capabilities().declares("tools"));
  CHECK(!assuming.client().capabilities().has("tools.listChanged"));
}

TEST_CASE("require fails the connection and lists all that is missing") {
  for (const Revision revision : both_eras) {
    Rig rig(revision, {{"tools", {}}});
    rig.options.require = {"prompts", "tools", "resources.subscribe"};
    CHECK(thrown<CapabilityError>([&] { rig.client(); }).missing() ==
          std::vector<std::string>{"prompts", "resources.subscribe"});
    rig.options.require = {"tools"};
    CHECK_THROWS_AS(rig.client().require({"logging"}), CapabilityError);
  }
}

TEST_CASE("a declared method that answers -32601 fails alone, and says so") {
  IN_BOTH_ERAS(rig) {
    for (const char* method : {"prompts/list", "resources/templates/list", "tools/call"})
      rig.server.on(method, [](const FakeRequest& request) { request.fail(-32601, "No"); });
    CHECK_CONTAINS(thrown<RpcError>([&] { return rig.client().prompts().list(); }).what(), "declared prompts");
    CHECK(!contains(thrown<RpcError>([&] { return rig.client().tools().call("x"); }).what(), "declared"));
    CHECK(rig.client().resources().templates().empty());
    CHECK(rig.diagnosed(DiagnosticKind::declared_but_not_served));
    CHECK(rig.client().resources().list().size() == 1);
  }
}

TEST_CASE("an undeclared notification raises a diagnostic") {
  Rig rig(Revision::v2025_11_25, {{"tools", {}}});
  rig.client();
  rig.server.notify("notifications/tools/list_changed");
  rig.loop.settle();
  CHECK(rig.diagnosed(DiagnosticKind::undeclared_notification));
}

}  // namespace
}  // namespace parley::test
