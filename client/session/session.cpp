// A session's calls, and what it does with the server's messages.
#include "client/session/session.hpp"

#include <algorithm>
#include <array>

#include "client/json/storage.hpp"
#include "client/protocol/salvage.hpp"

namespace parley::internal {
namespace {

constexpr auto watched_notifications = std::to_array<std::pair<std::string_view, Action>>({
    {"notifications/tools/list_changed", Action::watch_tools},
    {"notifications/resources/list_changed", Action::watch_resources},
    {"notifications/prompts/list_changed", Action::watch_prompts},
    {"notifications/resources/updated", Action::subscribe},
    {"notifications/message", Action::watch_log},
});

}  // namespace

Session::Session(Loop& loop, Endpoint endpoint, ClientOptions options)
    : loop_(loop),
      endpoint_(std::move(endpoint)),
      observers_(Observers::create(loop, std::move(options))),
      cache_(observers_->options().limits.cache_bytes, !endpoint_.changing_credentials) {}

void Session::set_log_level(LogLevel level) {
  log_level_ = level;
  stamp_ = era().stamp(*gate_.server(), options().client_info, log_level_);
}

std::int64_t Session::enrol(Operation& operation) {
  if (operation.role() == Operation::Role::lifecycle) return 0;
  if (closed_) throw ConnectionError("the client is closed", {.delivery = Delivery::not_sent});
  if (operation.role() == Operation::Role::call && operations_.size() >= options().limits.calls)
    throw LimitError("calls in flight", "calls", options().limits.calls);
  operations_.emplace(++last_operation_, &operation);
  return last_operation_;
}

Operation* Session::find_operation(std::int64_t id) const noexcept {
  const auto found = operations_.find(id);
  return found == operations_.end() ? nullptr : found->second;
}

std::vector<std::int64_t> Session::pause_calls() {
  std::vector<std::int64_t> ids;
  for (const auto& [id, operation] : operations_) {
    ids.push_back(id);
    operation->pause();
  }
  return ids;
}

void Session::resume_calls(const std::vector<std::int64_t>& ids) {
  for (const std::int64_t id : ids)
    if (Operation* operation = find_operation(id)) operation->resume();
}

void Session::on_waiting_for_person(bool waiting) {
  if (std::exchange(waiting_for_person_, waiting) == waiting) return;
  for (const auto& [id, operation] : operations_) waiting ? operation->pause() : operation->resume();
}

void Session::on_request(const Json& id, std::string_view method, const Json& params) {
  server_requests_.receive(id, method, params);
}

void Session::on_notification(std::string_view method, const Json& params) {
  if (method == "notifications/progress") {
    Operation* operation = find_operation(own_request_id(params[meta_key::progress_token]).value_or(0));
    if (operation != nullptr) operation->on_progress(params);
    return;
  }
  if (method == "notifications/cancelled")
    return era().stateless() ? subscriptions_.on_cancelled(params["requestId"])
                             : server_requests_.cancel(params["requestId"]);
  if (method == "notifications/subscriptions/acknowledged") return subscriptions_.on_acknowledged(params);

  for (const auto& [name, action] : watched_notifications) {
    if (name != method) continue;
    invalidate(action, params);
    if (epoch_ == 0 || gate_.permits(action)) return subscriptions_.publish(action, params);
    return channel_->tolerate(
        {DiagnosticKind::undeclared_notification,
         concat("the server sent ", name, " but did not declare ", find_method(action, revision_)->capability)});
  }
  if (!options().on_other_notification) return;
  observers_->notify(
      [&report = options().on_other_notification, name = std::string(method), params] { report(name, params); },
      method.size() + retained_bytes(params));
}

void Session::invalidate(Action watched, const Json& params) {
  if (watched == Action::watch_tools) {
    cache_.evict(Action::list_tools);
    tool_catalog_.forget();
  } else if (watched == Action::watch_resources) {
    cache_.evict(Action::list_resources);
    cache_.evict(Action::list_templates);
  } else if (watched == Action::watch_prompts) {
    cache_.evict(Action::list_prompts);
  } else if (watched == Action::subscribe) {
    cache_.evict(Action::read_resource, params["uri"].string_or(""));
  }
}

}  // namespace parley::internal
