// Revisions that open with `initialize`, and in which the server keeps state and sends requests.
#include "client/session/era.hpp"
#include "client/session/pipeline.hpp"
#include "client/session/task_polling.hpp"

namespace parley::internal {
namespace {

Async<> send_unsubscribe(Operation& operation, std::string uri) {
  Subscriptions& subscriptions = operation.session().subscriptions();
  const OnExit done([&] { subscriptions.unsubscribed(uri); });
  Json params = {{"uri", uri}};
  co_await perform(operation, Action::unsubscribe, std::move(params));
}

Async<> until_listening(Operation& operation) {
  const std::shared_ptr<Channel> channel = operation.session().channel();
  co_await channel->until_listening();
}

// `tasks/result` is silent until the end, so polls beside it show that the task is alive.
Async<> keep_polling(Operation& operation, std::string id, std::optional<Task> known) {
  while (!known || !known->finished()) {
    co_await pause_before_poll(operation, known ? &*known : nullptr);
    try {
      const Json state = co_await poll_task_with_retries(operation, id);
      known = legacy_era().read_task(operation, state);
    } catch (const Error&) {
      // Only `tasks/result` decides the outcome. Without further polls, a healthy task would time out.
    }
  }
}

// https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#result-retrieval
Async<Json> await_task_result(Operation& operation, std::string id) {
  const Json params = {{"taskId", id}};
  for (int failures = 0;;) {
    std::optional<ConnectionError> failure;
    try {
      co_return co_await perform(operation, Action::task_result, params);
    } catch (const ConnectionError& error) {
      failure = error;
    }
    if (!operation.session().recoverable()) throw ConnectionError(*failure);
    // A gateway ends any request that is silent for long. That counts for nothing while the task still works.
    const Json state = co_await poll_task_with_retries(operation, id);
    if (legacy_era().read_task(operation, state).finished()) ++failures;
    co_await pause_after_failure(operation, *failure, std::max(failures, 1));
  }
}

class LegacyEra final : public Era {
 public:
  [[nodiscard]] bool stateless() const noexcept override { return false; }
  void declare_extensions(ServerDescription& /*server*/, Json /*extensions*/) const override {}
  [[nodiscard]] RequestMeta request_meta(const ServerDescription& /*server*/, const Implementation& /*client*/,
                                         std::optional<LogLevel> /*level*/) const override {
    return {};
  }
  [[nodiscard]] Headers routing_headers(std::string_view /*method*/,
                                        std::optional<std::string_view> /*subject*/) const override {
    return {};
  }

  void confirm(Channel& channel) const override { channel.notify("notifications/initialized", {}); }
  void roots_changed(Channel& channel) const override { channel.notify("notifications/roots/list_changed", {}); }

  Async<> announce_log_level(Operation& operation, LogLevel level) const override {
    co_await until_listening(operation);
    Json params = {{"level", to_json(level)}};
    co_await perform(operation, Action::set_log_level, std::move(params));
  }

  Async<> subscribe(Operation& operation, Subscriber& subscriber) const override {
    co_await until_listening(operation);
    if (subscriber.topic.action != Action::subscribe) co_return;
    // Over HTTP, an unsubscribe still in flight could otherwise overtake this request and undo it.
    co_await operation.session().subscriptions().until_unsubscribed(subscriber.topic.uri);
    Json params = {{"uri", subscriber.topic.uri}};
    co_await perform(operation, Action::subscribe, std::move(params));
  }

  void unsubscribe(Session& session, Subscriber& subscriber) const override {
    const Topic& topic = subscriber.topic;
    if (topic.action != Action::subscribe || !session.connected() || session.subscriptions().wanted(topic)) return;
    session.subscriptions().unsubscribing(topic.uri);
    session.run_in_background("resources/unsubscribe", send_unsubscribe, topic.uri);
  }

  [[nodiscard]] bool needs_tool_definition(const Session& session) const override {
    return session.gate().permits(Action::start_task);
  }
  [[nodiscard]] bool mirrors_arguments(const Session& /*session*/) const override { return false; }
  [[nodiscard]] Json task_params() const override { return {{"task", {}}}; }
  [[nodiscard]] const Json* created_task(const Json& result) const override {
    const Json* const task = result.find("task");
    return task != nullptr && (*task)["taskId"].is_string() && !result.contains("content") ? task : nullptr;
  }

  [[nodiscard]] Task read_task(const Operation& operation, Json task) const override {
    for (const std::string name : {"ttl", "pollInterval"})
      if (task.contains(name)) task.set(name + "Ms", task[name]).erase(name);
    return operation.decode<Task>(task);
  }

  Async<Json> follow_task(Operation& operation, std::string id, std::optional<Task> known) const override {
    Async<> polls = keep_polling(operation, id, std::move(known));
    polls.start();
    std::exception_ptr refusal;
    try {
      co_return co_await await_task_result(operation, id);
    } catch (const RpcError&) {
      refusal = std::current_exception();
    }
    try {
      const Json state = co_await poll_task(operation, id);
      if (state["status"] == "cancelled") throw task_cancelled(state);
    } catch (const RpcError&) {
      // The server has forgotten the task already.
    }
    std::rethrow_exception(refusal);
  }
};

}  // namespace

const Era& legacy_era() noexcept {
  static constinit const LegacyEra era;
  return era;
}

}  // namespace parley::internal
