#include "client/hub/context.hpp"

namespace parley::internal {
namespace {

std::shared_ptr<const Dispatcher> hub_dispatcher(const ClientOptions& options) {
  const auto report = [on_diagnostic = options.on_diagnostic](std::string message) {
    try {
      if (on_diagnostic) on_diagnostic({DiagnosticKind::handler_failed, std::move(message)});
    } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
    }
  };
  return std::make_shared<Dispatcher>(Dispatcher{shared_loop(), options.executor, report});
}

}  // namespace

HubContext::HubContext(HubOptions hub_options)
    : options(std::move(hub_options)),
      dispatcher(hub_dispatcher(options.client)),
      lane(std::make_shared<CallbackLane>(dispatcher, options.client.limits.callback_queue_bytes)) {}

void HubContext::announce(ServerStatus status) {
  if (!options.on_status) return;
  const std::size_t bytes = 1 + status.problem.size();
  lane->push([self = shared_from_this(),
              status = std::move(status)] { self->scope.run([&] { self->options.on_status(status); }); },
             bytes);
}

void HubContext::announce_change() {
  if (!options.on_change || change_queued.exchange(true)) return;
  lane->push([self = shared_from_this()] {
    self->change_queued = false;
    self->scope.run(self->options.on_change);
  });
}

ConnectionError hub_closed_error() { return ConnectionError("the hub is closed", {.delivery = Delivery::not_sent}); }

}  // namespace parley::internal
