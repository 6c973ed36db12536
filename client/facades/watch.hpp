#pragma once

#include <functional>
#include <memory>
#include <tuple>

#include "client/session/pipeline.hpp"

namespace parley::internal {

/// Subscribes a callback that takes the decoded notification, or nothing.
template <class... Event>
Call<Subscription> start_watch(const std::shared_ptr<Session>& session, Topic topic,
                               std::function<void(const Event&...)> callback, SubscribeOptions&& options) {
  const Action action = topic.action;
  session->gate().admit(action);
  if (!callback) throw UsageError("a subscription needs a callback");
  // Shared, so that state inside the callable lasts from one event to the next.
  auto bind = [shared = std::make_shared<decltype(callback)>(std::move(callback)), &name = session->options().name](
                  [[maybe_unused]] const Json& params, [[maybe_unused]] detail::Decoder& decoder) -> Job {
    std::tuple<Event...> event;
    if (!(decoder.read(params, std::get<Event>(event), {}) && ...)) return nullptr;
    if constexpr ((std::same_as<Event, LogMessage> || ...)) std::get<0>(event).server = name;
    return [shared, event = std::move(event)] { std::apply(*shared, event); };
  };
  return start(session, action, std::move(options.call), Subscriptions::subscribe,
               std::make_shared<Subscriber>(session, std::move(topic), std::move(bind), std::move(options.on_end)));
}

}  // namespace parley::internal
