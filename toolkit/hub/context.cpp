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

void HubContext::announce_change() {
  if (!options.on_change || closed || change_queued.exchange(true)) return;
  lane->push([weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self || self->closed) return;
    self->change_queued = false;
    self->options.on_change();
  });
}

std::exception_ptr hub_closed_error() {
  return std::make_exception_ptr(ConnectionError("the hub is closed", {.delivery = Delivery::not_sent}));
}

}  // namespace parley::internal
