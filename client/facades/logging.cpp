#include "parley/logging.hpp"

#include "client/facades/watch.hpp"

namespace parley {
namespace {

internal::Async<> apply_log_level(internal::Operation& operation, LogLevel level) {
  internal::Session& session = operation.session();
  co_await session.until_connected(operation);
  co_await session.era().announce_log_level(operation, level);
  session.set_log_level(level);
}

}  // namespace

Call<void> Logging::set_level_async(LogLevel level, CallOptions options) const {
  return start(session(), Action::set_log_level, std::move(options), apply_log_level, level);
}

Call<Subscription> Logging::watch_async(OnMessage on_message, SubscribeOptions options) const {
  return start_watch(session(), {Action::watch_log}, std::move(on_message), std::move(options));
}

}  // namespace parley
