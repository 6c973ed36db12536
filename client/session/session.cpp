// What a session does with the server's messages.
#include "client/session/session.hpp"

#include <algorithm>
#include <array>

#include "client/json/storage.hpp"
#include "client/protocol/envelope.hpp"

namespace parley::internal {
namespace {

constexpr auto watched_notifications = std::to_array<std::pair<std::string_view, Action>>({
    {"notifications/tools/list_changed", Action::watch_tools},
    {"notifications/resources/list_changed", Action::watch_resources},
    {"notifications/prompts/list_changed", Action::watch_prompts},
    {"notifications/resources/updated", Action::subscribe},
    {"notifications/message", Action::watch_log},
});

/// Not when one request may stand for another user than the next, as an interceptor's headers can make it.
bool keeps_private_results(const Endpoint& endpoint, const ClientOptions& options) {
  return !endpoint.changing_credentials && !options.interceptor.on_request;
}

}  // namespace

Session::Session(std::shared_ptr<Loop> loop, Endpoint endpoint, ClientOptions options)
    : loop_(*loop),
      endpoint_(std::move(endpoint)),
      observers_(Observers::create(std::move(loop), std::move(options), endpoint_.secrets)),
      cache_(observers_->options().limits.cache_bytes, keeps_private_results(endpoint_, observers_->options())) {}

void Session::set_log_level(LogLevel level) {
  log_level_ = level;
  request_meta_ = era().request_meta(*gate_.server(), options().client_info, log_level_);
}

void Session::on_request(const Json& id, std::string_view method, const Json& params, std::optional<RequestId> cause) {
  server_requests_.receive(id, method, params, cause);
}

void Session::on_notification(std::string_view method, const Json& params) {
  const auto watched = std::ranges::find(watched_notifications, method, &std::pair<std::string_view, Action>::first);
  if (method == "notifications/progress") {
    Operation* operation = operations_.find(own_request_id(params[meta_key::progress_token]).value_or(0));
    if (operation != nullptr) operation->on_progress(params);
  } else if (method == "notifications/cancelled" && era().stateless()) {
    subscriptions_.on_cancelled(params["requestId"]);
  } else if (method == "notifications/cancelled") {
    server_requests_.cancel(params["requestId"]);
  } else if (method == "notifications/subscriptions/acknowledged") {
    subscriptions_.on_acknowledged(params);
  } else if (watched != watched_notifications.end()) {
    const Action action = watched->second;
    invalidate(action, params);
    if (epoch_ == 0 || gate_.permits(action)) {
      subscriptions_.publish(action, params);
    } else {
      channel_->tolerate(
          {DiagnosticKind::undeclared_notification,
           concat("the server sent ", method, " but did not declare ", find_method(action, revision_)->capability)});
    }
  } else if (!subscriptions_.publish_to_extensions(method, params) && options().on_other_notification) {
    observers_->notify([&report = options().on_other_notification, name = std::string(method),
                        params = endpoint_.secrets.redact_json(params)] { report(name, params); },
                       method.size() + retained_bytes(params));
  }
}

void Session::invalidate(Action watched, const Json& params) {
  if (watched == Action::watch_tools) {
    cache_.evict(Action::list_tools);
    tool_catalog_.forget();
  } else if (watched == Action::watch_resources) {
    cache_.evict(Action::list_resources);
    cache_.evict(Action::list_templates);
    template_catalog_.forget();
  } else if (watched == Action::watch_prompts) {
    cache_.evict(Action::list_prompts);
    prompt_catalog_.forget();
  } else if (watched == Action::subscribe) {
    cache_.evict(Action::read_resource, params["uri"].string_or(""));
  }
}

}  // namespace parley::internal
