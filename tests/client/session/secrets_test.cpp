#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

TEST_CASE("an echoed secret is cut out of every report, and a successful result stays exact") {
  const std::string secret = "sk-live-0123456789";
  IN_BOTH_ERAS(rig) {
    std::vector<std::string> reports;
    rig.endpoint.secrets.add(secret);
    rig.options.on_trace = [&](Direction, std::string_view text) { reports.emplace_back(text); };
    rig.options.on_other_notification = [&](std::string_view, const Json& params) { reports.push_back(params.dump()); };
    const Tools tools = rig.client().tools();
    const Subscription log =
        rig.client().logging().watch([&](const LogMessage& entry) { reports.push_back(entry.data.dump()); });
    rig.server.tool({.name = "t"}, [&](const FakeRequest& call) {
      call.send_raw("banner " + secret);
      call.notify("notifications/message", {{"level", "info"}, {"data", {{"key", secret}}}});
      call.notify("notifications/other", {{"key", secret}});
      call.notify("notifications/progress",
                  {{"progressToken", call.params()["_meta"]["progressToken"]}, {"progress", 1}, {"message", secret}});
      const Json content = Json::array({Json{{"type", "text"}, {"text", secret}}});
      if (call.arguments()["as"] == "error") throw RpcError(1, "bad " + secret, {{"key", secret}});
      call.reply({{"content", content}, {"isError", call.arguments()["as"] == "isError"}});
    });

    CHECK(
        tools.call("t", {}, {.on_progress = [&](const Progress& step) { reports.push_back(*step.message); }}).text() ==
        secret);
    CHECK(tools.call("t", {{"as", "isError"}}).text() == "[redacted]");
    reports.push_back(thrown<RpcError>([&] { return tools.call("t", {{"as", "error"}}); }).to_json().dump());
    for (const Diagnostic& diagnostic : rig.diagnostics) reports.push_back(diagnostic.message);
    rig.client().close();
    CHECK(std::ranges::count_if(reports, [&](const std::string& text) { return contains(text, secret); }) == 0);
    CHECK(std::ranges::count_if(reports, [](const std::string& text) { return contains(text, "[redacted]"); }) == 26);
  }
}

}  // namespace
}  // namespace parley::test
