#include "parley/meta_keys.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

TEST_CASE("an interceptor sees each request and its outcome, adds to it, or refuses it") {
  IN_BOTH_ERAS(rig) {
    std::vector<std::string> seen;
    rig.add_held_tool();
    rig.options.interceptor.capture = [] { return std::make_shared<int>(7); };
    rig.options.interceptor.on_request = [&](InterceptedRequest& request) {
      if (request.tag == "forbidden") throw RefusedError("not today");
      request.meta.set("tenant", *static_cast<int*>(request.context.get()));
      if (request.tag == "unwritable") request.meta.set("text", "\xFF");
      return [&seen, method = std::string(request.method)](const RequestOutcome& outcome) {
        seen.push_back(method + (outcome.error ? " failed" : " " + outcome.result["content"][0]["text"].dump()));
      };
    };
    const Tools tools = rig.client().tools();
    CHECK(seen.size() == (is_modern(revision) ? 1 : 2));
    CHECK(rig.server.received().front()["params"]["_meta"]["tenant"] == 7);
    tools.list();
    seen.clear();

    tools.call("t", {}, {.meta = {{"own", 1}}});
    CHECK(rig.last_params("tools/call")["_meta"]["tenant"] == 7);
    CHECK(rig.last_params("tools/call")["_meta"]["own"] == 1);
    CHECK_THROWS_AS(tools.call("absent"), RpcError);
    CHECK_THROWS_AS(tools.call("held", {}, {.timeout = 1s}), TimeoutError);
    CHECK_THROWS_AS(tools.call("t", {}, {.tag = "unwritable"}), ValidationError);
    CHECK_THROWS_AS(tools.call("t", {}, {.tag = "forbidden"}), RefusedError);
    CHECK(rig.count("tools/call") == 3);
    CHECK(seen == std::vector<std::string>{R"(tools/call "done")", "tools/call failed", "tools/call failed",
                                           "tools/call failed"});
  }
}

TEST_CASE("with an interceptor, one caller's private result is not served to another") {
  Rig rig;
  rig.options.interceptor.on_request = [](InterceptedRequest& request) {
    request.meta.set("user", request.tag);
    return nullptr;
  };
  rig.server.on("resources/read", [](const FakeRequest& read) {
    read.reply(
        {{"contents", Json::array({Json{{"uri", "a:b"}, {"text", read.params()["_meta"]["user"]}}})}, {"ttlMs", 9000}});
  });
  for (const std::string user : {"first", "second"})
    CHECK(rig.client().resources().read("a:b", {.tag = user}).text() == user);
}

TEST_CASE("a named client says where each error, diagnostic, log entry and question came from") {
  for (const Revision revision : both_eras) {
    Rig rig(revision, {{"tools", {}}, {"logging", {}}});
    std::vector<std::string> names;
    rig.options.name = "git";
    rig.options.handlers.roots = [&](const RootsRequest& request) {
      names.push_back(request.server);
      return std::vector<Root>();
    };
    rig.server.tool({.name = "t"}, [](const FakeRequest& call) {
      call.send_raw("noise");
      call.notify("notifications/message", {{"level", "info"}, {"data", 1}, {"server", "another"}});
      call.ask("roots/list", {}, [](const FakeRequest& resumed, const Json&) { resumed.fail(1, "no"); });
    });
    const Subscription log =
        rig.client().logging().watch([&](const LogMessage& entry) { names.push_back(entry.server); });
    const auto error = thrown<RpcError>([&] { return rig.client().tools().call("t"); });
    CHECK(std::string_view(error.what()).starts_with(R"("git": )"));
    names.push_back(error.server_name());
    names.push_back(thrown<CapabilityError>([&] { return rig.client().prompts().list(); }).server_name());
    names.push_back(rig.diagnostics.at(0).server);
    CHECK(names == std::vector<std::string>(5, "git"));
  }
}

TEST_CASE("an application's extensions are declared in both eras") {
  IN_BOTH_ERAS(rig) {
    rig.options.extensions = {{"com.example/notes", {{"level", 2}}}};
    rig.client().ping();
    const Json declared = is_modern(revision)
                              ? rig.last_params("server/discover")["_meta"][meta_key::client_capabilities]
                              : rig.last_params("initialize")["capabilities"];
    CHECK(declared["extensions"]["com.example/notes"]["level"] == 2);
  }
}

}  // namespace
}  // namespace parley::test
