#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

/// Serves tool "job" as a task, in either era's form. The test moves it along.
class TaskServer {
 public:
  TaskServer(Rig& rig, Revision revision) : modern_(is_modern(revision)) {
    rig.server.tool({.name = "job", .execution = {{"taskSupport", "required"}}}, [this](const FakeRequest& call) {
      if (!modern_ && !call.params().contains("task")) return call.fail(-32601, "This tool must run as a task");
      call.reply(modern_ ? Json(state_).set("resultType", "task") : Json{{"task", state_}});
    });
    rig.server.on("tasks/get", [this](const FakeRequest& poll) { poll.reply(state_); });
    rig.server.on("tasks/result", [this](const FakeRequest& request) {
      waiting_.push_back(request);
      answer_waiting();
    });
    rig.server.on("tasks/cancel", [this](const FakeRequest& cancel) {
      become("cancelled");
      cancel.reply({});
    });
    state_.set(modern_ ? "pollIntervalMs" : "pollInterval", 90'000);
  }

  void become(std::string_view status, const Json& details = {}) {
    state_.set("status", status);
    details_ = details;
    for (const auto& [key, value] : details.members())
      if (modern_) state_.set(key, value);
    answer_waiting();
  }
  void complete() { become("completed", {{"result", {{"content", Json::array({to_json(TextContent{"finished"})})}}}}); }

 private:
  void answer_waiting() {
    if (state_["status"] == "working") return;
    for (const FakeRequest& request : std::exchange(waiting_, {}))
      details_.contains("result") ? request.reply(details_["result"]) : request.fail(-7, "It broke");
  }

  bool modern_;
  Json state_ = {{"taskId", "task-1"}, {"status", "working"}};
  Json details_;
  std::vector<FakeRequest> waiting_;
};

TEST_CASE("a call follows its task at the server's pace, past the idle timeout") {
  IN_BOTH_ERAS(rig) {
    TaskServer task(rig, revision);
    auto call = rig.client().tools().call_async("job");
    rig.loop.advance(5min);
    CHECK(rig.count("tasks/get") == 3);
    task.complete();
    CHECK(call.get().text() == "finished");
    rig.loop.advance(5min);
    CHECK(rig.count("tasks/cancel") == 0);
    CHECK(rig.count("tools/call") == 1);
  }
}

TEST_CASE("a poll that a gateway refuses is tried again") {
  IN_BOTH_ERAS(rig) {
    TaskServer task(rig, revision);
    int refusals = 0;
    rig.intercept([&](const Outgoing& message, Receiver& client) {
      if (message.method != "tasks/get" || ++refusals > 2) return false;
      client.failed(*message.id,
                    std::make_exception_ptr(ConnectionError("busy", {.http_status = refusals == 1 ? 429 : 503})));
      return true;
    });
    auto call = rig.client().tools().call_async("job");
    rig.loop.advance(5min);
    task.complete();
    CHECK(call.get().text() == "finished");
  }
}

TEST_CASE("a task that fails or is cancelled ends its call") {
  for (const std::string_view status : {"failed", "cancelled"}) {
    IN_BOTH_ERAS(rig) {
      TaskServer task(rig, revision);
      auto call = rig.client().tools().call_async("job");
      rig.loop.settle();
      task.become(status, {{"error", {{"code", -7}, {"message", "It broke"}}}});
      CHECK(thrown<Error>([&] { return call.get(); }).kind() ==
            (status == "failed" ? ErrorKind::rpc : ErrorKind::cancelled));
      rig.loop.settle();
      CHECK(rig.count("tasks/cancel") == 0);
    }
  }
}

TEST_CASE("giving up on a call cancels its task, but giving up on resume does not") {
  IN_BOTH_ERAS(rig) {
    const TaskServer task(rig, revision);
    CHECK_THROWS_AS(rig.client().tasks().resume("task-1", {.timeout = 1s}), TimeoutError);
    CHECK(rig.count("tasks/cancel") == 0);
    CHECK_THROWS_AS(rig.client().tools().call("job"), TimeoutError);
    CHECK(rig.last_params("tasks/cancel")["taskId"] == "task-1");
  }
}

TEST_CASE("a task is started, polled, and resumed by id after a reconnect") {
  IN_BOTH_ERAS(rig) {
    TaskServer task(rig, revision);
    const Task started = rig.client().tasks().start("job");
    CHECK(started.id == "task-1");
    CHECK(started.poll_interval_ms == 90'000);
    CHECK(!rig.client().tasks().get(started.id).finished());
    rig.client().reconnect();
    task.complete();
    CHECK(rig.client().tasks().resume(started.id).text() == "finished");
    CHECK(rig.client().tasks().start("t").result->text() == "done");
    CHECK(!rig.last_params("tools/call").contains("task"));
  }
}

TEST_CASE("a task's request for input is put to the handler once") {
  Rig rig;
  int asked = 0;
  rig.options.handlers.roots = [&](const RootsRequest&) { return ++asked, std::vector<Root>(); };
  TaskServer task(rig, latest_revision);
  rig.server.reply("tasks/update", {});
  task.become("input_required", {{"inputRequests", {{"where", {{"method", "roots/list"}}}}}});
  auto call = rig.client().tools().call_async("job");
  rig.loop.advance(5min);
  task.complete();
  CHECK(call.get().text() == "finished");
  CHECK(asked == 1);
  CHECK(rig.last_params("tasks/update")["inputResponses"].contains("where"));
}

TEST_CASE("the extension is declared only to a server that has it, and no other may start a task") {
  Rig with;
  with.endpoint.extensions = {{"com.example/own", {}}};
  CHECK(with.client().server().client_capabilities["extensions"].contains("com.example/own"));
  CHECK(with.client().server().client_capabilities["extensions"].contains("io.modelcontextprotocol/tasks"));
  Rig without(latest_revision, {{"tools", {}}});
  const TaskServer task(without, latest_revision);
  CHECK_THROWS_AS(without.client().tools().call("job"), ProtocolError);
}

/// A legacy server whose tool "t" starts task "job", which works for three seconds.
struct GatewayRig : Rig {
  GatewayRig() : Rig(Revision::v2025_11_25) {
    const auto state = [this] {
      return Json{{"taskId", "job"}, {"status", loop.elapsed() < 3s ? "working" : "completed"}};
    };
    server.tool({.name = "t", .execution = {{"taskSupport", "required"}}}, [state](const FakeRequest& call) {
      call.reply({{"task", state()}});
    });
    server.on("tasks/get", [state](const FakeRequest& poll) { poll.reply(state()); });
    server.on("tasks/result", [](const FakeRequest& request) { request.reply_text("built"); });
  }

  void fail_until(Duration time, std::optional<int> status) {
    intercept([this, time, status](const Outgoing& message, Receiver& client) {
      if (message.method != "tasks/result" || loop.elapsed() >= time) return false;
      client.failed(*message.id,
                    std::make_exception_ptr(ConnectionError("the gateway gave up", {.http_status = status})));
      return true;
    });
  }
};

TEST_CASE("a task goes on when a gateway ends or drops tasks/result") {
  for (const std::optional<int> status : {std::optional(504), std::optional<int>()}) {
    GatewayRig rig;
    rig.fail_until(3s, status);
    CHECK(rig.client().tools().call("t").text() == "built");
    CHECK(rig.count("tasks/cancel") == 0);
  }
}

TEST_CASE("an error about a task carries its id, and only giving up cancels it") {
  GatewayRig rig;
  rig.fail_until(1h, 504);
  CHECK(thrown<ConnectionError>([&] { return rig.client().tools().call("t"); }).task_id() == "job");
  CHECK(rig.count("tasks/cancel") == 0);
  CHECK(thrown<TimeoutError>([&] { return rig.client().tasks().resume("job", {.timeout = 1s}); }).task_id() == "job");
  CHECK(rig.count("tasks/cancel") == 0);
  CHECK(thrown<TimeoutError>([&] { return rig.client().tools().call("t", {}, {.timeout = 1s}); }).task_id() == "job");
  CHECK(rig.count("tasks/cancel") == 1);
}

TEST_CASE("one bad poll does not leave a legacy task to time out") {
  GatewayRig rig;
  std::optional<FakeRequest> waiting;
  rig.server.on("tasks/result", [&](const FakeRequest& request) { waiting = request; });
  rig.server.inject("tasks/get", {.kind = Fault::Kind::garbage});
  auto call = rig.client().tools().call_async("t", {}, {.idle_timeout = 1s});
  CHECK(!call.wait_for(3s));
  waiting->reply_text("built");
  CHECK(call.get().text() == "built");
}

}  // namespace
}  // namespace parley::test
