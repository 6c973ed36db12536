#include "toolkit/hub/context.hpp"

namespace parley::internal {
namespace {

std::shared_ptr<Dispatcher> hub_dispatcher(const ClientOptions& options) {
  const auto report = [on_diagnostic = options.on_diagnostic](std::string message) {
    try {
      if (on_diagnostic) on_diagnostic({DiagnosticKind::handler_failed, std::move(message)});
    } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
    }
  };
  auto dispatcher = std::make_shared<Dispatcher>(Loop::create(), options.executor);
  dispatcher->report_failures_to(report);
  return dispatcher;
}

}  // namespace

HubContext::HubContext(HubOptions hub_options)
    : options(std::move(hub_options)),
      dispatcher(hub_dispatcher(options.client)),
      lane(std::make_shared<CallbackLane>(dispatcher, options.client.limits.callback_queue_bytes)) {}

// The lane holds the context weakly, or a job that an executor never runs would keep both alive.
void HubContext::announce(ServerStatus status) {
  if (!options.on_status || closed) return;
  const std::size_t bytes = 1 + status.problem.size();
  const auto report = [weak = weak_from_this(), status = std::move(status)] {
    if (const auto self = weak.lock(); self && !self->closed) self->options.on_status(status);
  };
  lane->push(report, bytes);
}

void HubContext::keep_until_quiet(const std::shared_ptr<const Client>& client) {
  {
    const std::lock_guard lock(mutex_);
    closed_clients_.push_back(client);
  }
  if (closed) return;
  loop.run_outside(WorkKind::library, [self = shared_from_this(), client] {
    client->close();
    const std::lock_guard lock(self->mutex_);
    std::erase(self->closed_clients_, client);
  });
}

void HubContext::wait_for_callbacks() {
  std::unique_lock lock(mutex_);
  const auto clients = closed_clients_;
  lock.unlock();
  for (const auto& client : clients) client->close();
  dispatcher->close();
}

std::exception_ptr hub_closed_error() {
  return std::make_exception_ptr(ConnectionError("the hub is closed", {.delivery = Delivery::not_sent}));
}

}  // namespace parley::internal
