// Whose clocks stand still while a handler works, and when a handler is told to stop.
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

/// A legacy server whose tool "ask" opens a form that nobody fills in, and whose tool "held" never answers.
struct FormRig : Rig {
  FormRig() : Rig(Revision::v2025_11_25, {{"tools", {}}}) {
    options.handlers.form = [this](const FormRequest& /*form*/, Reply<ElicitResult> reply) {
      forms.push_back(std::move(reply));
    };
    add_held_tool();
    server.tool({.name = "ask"}, [](const FakeRequest& call) {
      call.ask("elicitation/create", form(),
               [](const FakeRequest& resumed, const Json& answer) { resumed.reply_text(answer.dump()); });
    });
  }
  static Json form() { return {{"message", "?"}, {"requestedSchema", {{"type", "object"}}}}; }
  Call<ToolResult> start(std::string_view tool) {
    Call<ToolResult> call = client().tools().call_async(tool, {}, {.timeout = 1s});
    loop.settle();
    return call;
  }

  std::vector<Reply<ElicitResult>> forms;
};

TEST_CASE("cancelling a call stops its legacy form, and tells the server") {
  FormRig rig;
  auto asking = rig.start("ask");
  CHECK(!asking.wait_for(10s));
  asking.cancel();
  CHECK_THROWS_AS(asking.get(), CancelledError);
  CHECK(rig.forms.at(0).stop_token().stop_requested());
  CHECK(rig.server.received("").back().contains("error"));
}

TEST_CASE("a form holds the clocks only of calls that were in flight, and only until one of those is given up") {
  FormRig rig;
  auto earlier = rig.start("held");
  auto asking = rig.start("ask");
  auto later = rig.start("held");
  CHECK(later.wait_for(1s));
  CHECK(!earlier.wait_for(10s));

  asking.cancel();
  rig.loop.settle();
  CHECK(!rig.forms.at(0).stop_token().stop_requested());
  CHECK(earlier.wait_for(2s));
  CHECK_THROWS_AS(earlier.get(), TimeoutError);
  CHECK(rig.forms.at(0).stop_token().stop_requested());
}

TEST_CASE("a form that outlives a call which succeeded stays open") {
  FormRig rig;
  auto call = rig.start("held");
  rig.held.at(0).ask("elicitation/create", FormRig::form(), [](const FakeRequest&, const Json&) {});
  rig.held.at(0).reply_text("done");
  CHECK(call.get().text() == "done");
  CHECK(!rig.forms.at(0).stop_token().stop_requested());
}

TEST_CASE("a form that came in one call's response holds that call alone") {
  FormRig rig;
  rig.intercept([](const Outgoing& message, Receiver& client) {
    if (!contains(message.text, R"("name":"ask")")) return false;
    const Json request = {
        {"jsonrpc", "2.0"}, {"id", "f"}, {"method", "elicitation/create"}, {"params", FormRig::form()}};
    client.receive_during(*message.id, request.dump());
    return true;
  });
  auto other = rig.start("held");
  auto asking = rig.start("ask");
  CHECK(other.wait_for(1s));
  CHECK(!asking.wait_for(10s));
  CHECK(!rig.forms.at(0).stop_token().stop_requested());
}

TEST_CASE("a handler or an approval that the executor has not started pauses nothing") {
  IN_BOTH_ERAS(rig) {
    std::vector<std::function<void()>> never_run;
    rig.options.executor = [&](std::function<void()> job) { never_run.push_back(std::move(job)); };
    rig.options.handlers.roots = [](const RootsRequest&) { return std::vector<Root>(); };
    rig.server.tool({.name = "ask"}, [](const FakeRequest& call) { call.ask("roots/list", {}, [](auto&&...) {}); });
    CHECK_THROWS_AS(rig.client().tools().call("ask", {}, {.timeout = 1s}), TimeoutError);
    const auto approve = [](const Tool&, const Json&, const Reply<bool>& reply) { reply(true); };
    CHECK_THROWS_AS(rig.client().tools().call("t", {}, {.timeout = 1s, .approve = approve}), TimeoutError);
    CHECK(rig.loop.elapsed() == 2s);
    rig.client().close();
  }
}

TEST_CASE("a stream of requests that are answered at once does not stretch a timeout") {
  FormRig rig;
  rig.options.handlers.roots = [](const RootsRequest&) { return std::vector<Root>(); };
  auto call = rig.start("held");
  while (!call.wait_for(21ms)) rig.held.at(0).ask("roots/list", {}, [](const FakeRequest&, const Json&) {});
  CHECK(rig.loop.elapsed() == 1s);
}

}  // namespace
}  // namespace parley::test
