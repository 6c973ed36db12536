// Revisions in which each request stands alone.
#include <set>

#include "client/protocol/mirrored_headers.hpp"
#include "client/session/era.hpp"
#include "client/session/pipeline.hpp"
#include "client/session/task_polling.hpp"

namespace parley::internal {
namespace {

Json listen_filter(const Subscriber& subscriber) {
  const Topic& topic = subscriber.topic;
  if (topic.action == Action::extension) return {{subscriber.filter, true}};
  if (topic.action == Action::subscribe) return {{"resourceSubscriptions", Json::array({topic.uri})}};
  const std::string_view key = topic.action == Action::watch_tools     ? "toolsListChanged"
                               : topic.action == Action::watch_prompts ? "promptsListChanged"
                                                                       : "resourcesListChanged";
  return {{key, true}};
}

// A server may rewrite a URI as it accepts it, so only the presence of the one entry counts.
bool honours(const Json& acknowledged, const Json& filter) {
  const Json& entry = acknowledged[filter.members().front().key];
  return entry == true || !entry.empty();
}

class ModernEra final : public Era {
 public:
  [[nodiscard]] bool stateless() const noexcept override { return true; }

  void declare_extensions(ServerDescription& server, Json extensions) const override {
    constexpr std::string_view tasks = "io.modelcontextprotocol/tasks";
    if (server.capabilities.has(concat("extensions.", tasks))) extensions.set(tasks, {});
    for (const auto& [name, settings] : server.client_capabilities["extensions"].members())
      extensions.set(name, settings);
    if (!extensions.empty()) server.client_capabilities.set("extensions", std::move(extensions));
  }

  [[nodiscard]] RequestMeta request_meta(const ServerDescription& server, const Implementation& client,
                                         std::optional<LogLevel> level) const override {
    Json members = {{meta_key::revision, to_string(server.revision)},
                    {meta_key::client_info, to_json(client)},
                    {meta_key::client_capabilities, server.client_capabilities}};
    if (level && server.capabilities.has("logging")) members.set(meta_key::log_level, to_json(*level));
    return RequestMeta(std::move(members));
  }

  [[nodiscard]] Headers routing_headers(std::string_view method,
                                        std::optional<std::string_view> subject) const override {
    Headers headers;
    headers.reserve(2);
    headers.push_back({"Mcp-Method", std::string(method)});
    if (subject) headers.push_back({"Mcp-Name", header_value(*subject)});
    return headers;
  }

  void confirm(Channel& /*channel*/) const override {}
  void roots_changed(Channel& /*channel*/) const override {}
  Async<> announce_log_level(Operation& /*operation*/, LogLevel /*level*/) const override { co_return; }

  Async<> subscribe(Operation& operation, Subscriber& subscriber) const override {
    if (subscriber.topic.action == Action::watch_log) co_return;
    if (subscriber.topic.action == Action::extension && subscriber.filter.empty()) co_return;
    Session& session = operation.session();
    const Method& method = subscriber.admit();
    const Json filter = listen_filter(subscriber);
    const Json params = {{"notifications", filter}};
    Subscriptions& subscriptions = session.subscriptions();
    send_request(
        operation, method, params, {}, subscriber.stream,
        [&subscriptions, &subscriber] { subscriptions.stream_ended(subscriber); }, ReplyForm::stream);
    subscriptions.stream_opened(subscriber);
    while (subscriber.stream && !subscriber.stream->ended() && !subscriber.acknowledged) co_await subscriber.changed;
    if (subscriber.stream && !subscriber.acknowledged) subscriber.stream->result(method.name);
    if (!subscriber.acknowledged || !honours(*subscriber.acknowledged, filter))
      throw ProtocolError(concat("the server declared ", method.capability, ", but declined to send ", filter.dump()));
  }

  void unsubscribe(Session& /*session*/, Subscriber& /*subscriber*/) const override {}

  [[nodiscard]] bool needs_tool_definition(const Session& session) const override { return mirrors_arguments(session); }
  [[nodiscard]] bool mirrors_arguments(const Session& session) const override { return session.endpoint().http; }
  [[nodiscard]] Json task_params() const override { return {}; }
  [[nodiscard]] const Json* created_task(const Json& result) const override {
    return result["resultType"] == "task" ? &result : nullptr;
  }
  [[nodiscard]] Task read_task(const Operation& operation, Json task) const override {
    return operation.decode<Task>(task);
  }

  Async<Json> follow_task(Operation& operation, std::string id, std::optional<Task> known) const override {
    std::set<std::string, std::less<>> answered;
    for (std::size_t rounds = 0;;) {
      if (known && known->status == "working") co_await pause_before_poll(operation, &*known);
      const Json state = co_await poll_task_with_retries(operation, id);
      known = read_task(operation, state);
      if (known->status == "completed") co_return state["result"];
      if (known->status == "failed") throw to_rpc_error(state["error"], "the task failed");
      if (known->status == "cancelled") throw task_cancelled(state);

      // A request stays listed until the server has taken in its answer.
      Json fresh;
      for (const auto& [key, request] : state["inputRequests"].members())
        if (answered.emplace(key).second) fresh.set(key, request);
      known->status = "working";
      if (fresh.empty()) continue;
      count_input_round(operation, rounds);
      const Json answers = co_await answer_inputs(operation, fresh);
      Json params = {{"taskId", id}, {"inputResponses", answers}};
      co_await perform(operation, Action::update_task, std::move(params));
    }
  }
};

}  // namespace

const Era& modern_era() noexcept {
  static constinit const ModernEra era;
  return era;
}

}  // namespace parley::internal
