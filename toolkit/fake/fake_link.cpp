#include <algorithm>

#include "parley/meta_keys.hpp"
#include "toolkit/fake/fake_core.hpp"

namespace parley::testing::detail {

void FakeLink::send(const Json& body) {
  Json message = {{"jsonrpc", "2.0"}};
  for (const auto& [key, value] : body.members()) message.set(key, value);
  send_raw(message.dump());
}

void FakeLink::send_raw(std::string text) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Receiver> receiver = receiver_;
  lock.unlock();
  if (receiver) receiver->receive(std::move(text));
}

void FakeLink::notify(std::string_view method, const Json& params) { send({{"method", method}, {"params", params}}); }

void FakeLink::publish(std::string_view method, const Json& params) {
  const bool is_update = method == "notifications/resources/updated";
  std::string_view flag;
  if (method == "notifications/tools/list_changed") flag = "toolsListChanged";
  if (method == "notifications/prompts/list_changed") flag = "promptsListChanged";
  if (method == "notifications/resources/list_changed") flag = "resourcesListChanged";
  if (!is_update && (flag.empty() || !modern())) {
    notify(method, params);
    return;
  }
  std::unique_lock lock(mutex_);
  const auto subscriptions = subscriptions_;
  lock.unlock();
  for (const auto& [name, subscription] : subscriptions) {
    const auto& [key, filter] = subscription;
    const Json& uris = filter["resourceSubscriptions"];
    if (is_update ? std::ranges::find(uris, params["uri"]) == uris.end() : filter[flag] != true) continue;
    notify(method, modern() ? Json(params).set("_meta", {{meta_key::subscription, key}}) : params);
  }
}

void FakeLink::close(const ConnectionError& why) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Receiver> receiver = std::move(receiver_);
  const auto dropped = std::exchange(continuations_, {});
  lock.unlock();
  if (receiver) receiver->closed(why);
}

void FakeLink::subscribe(const Json& key, const Json& filter) {
  const std::lock_guard lock(mutex_);
  subscriptions_[key.dump()] = {key, filter};
}

void FakeLink::unsubscribe(const Json& key) {
  const std::lock_guard lock(mutex_);
  subscriptions_.erase(key.dump());
}

std::string FakeLink::expect_answer(const Json& request, Continuation then) {
  const std::lock_guard lock(mutex_);
  std::string name = "ask-" + std::to_string(++asked_);
  continuations_[name] = {request, std::move(then)};
  return name;
}

std::optional<std::pair<Json, Continuation>> FakeLink::take_continuation(const Json& name) {
  const std::lock_guard lock(mutex_);
  auto entry = continuations_.extract(std::string(name.string_or("")));
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

}  // namespace parley::testing::detail
