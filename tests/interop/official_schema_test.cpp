#include "parley/testing/fake_server.hpp"
#include "tests/interop/tour.hpp"
#include "tests/support/check.hpp"
#include "tests/support/every_action.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

TEST_CASE("everything that we send validates against each revision's schema" * doctest::skip(!has_test_data())) {
  for (const Revision revision : all_revisions) {
    CAPTURE(to_string(revision));
    testing::FakeServer server = obliging_server(revision, every_capability());
    server.tool({.name = "ask"}, [](const testing::FakeRequest& call) {
      call.ask(call.arguments()["method"].as_string(), call.arguments()["params"],
               [](const testing::FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer.dump()); });
    });
    server.tool({.name = "hang"}, [](const testing::FakeRequest&) {});

    const Client client = connect(server.endpoint(), {.revision = revision, .handlers = obliging_handlers()});
    for (const FacadeUse& use : every_facade_use())
      if (find_method(use.action, revision) != nullptr) use.run(client);
    const auto ask = [&](std::string_view method, const Json& params) {
      client.tools().call("ask", {{"method", method}, {"params", params}}, {.meta = {{"traceparent", "00-01-02-01"}}});
    };
    ask("roots/list", {});
    ask("sampling/createMessage", {{"messages", Json::array()}, {"maxTokens", 1}});
    if (revision >= Revision::v2025_06_18) ask("elicitation/create", {{"message", ""}, {"requestedSchema", {}}});
    if (!is_modern(revision)) ask("made/up", {});
    client.roots_changed();
    CHECK_THROWS_AS(client.tools().call("hang", {}, {.timeout = Duration(1)}), TimeoutError);
    client.close();

    CHECK(server.received().size() > 20);
    CHECK(schema_faults(revision, server.received()) == "");
  }
}

TEST_CASE("the schema check can fail" * doctest::skip(!has_test_data())) {
  const Json no_meta = {{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/list"}, {"params", {}}};
  CHECK_CONTAINS(schema_faults(Revision::v2026_07_28, {no_meta, no_meta}), "_meta");
}

}  // namespace
}  // namespace parley::test
