#pragma once

#include "client/runtime/running_call.hpp"
#include "parley/hub.hpp"

namespace parley::internal {

/// What the parts of one hub share. Safe from any thread. The hub's own logic runs on a loop of its own, and reaches
/// its servers as any application does.
struct HubContext : std::enable_shared_from_this<HubContext> {
  explicit HubContext(HubOptions hub_options);

  void announce(ServerStatus status);
  void announce_change();

  const HubOptions options;
  const std::shared_ptr<Dispatcher> dispatcher;
  Loop& loop = dispatcher->loop();
  const std::shared_ptr<CallbackLane> lane;
  std::atomic<bool> closed{false};
  std::atomic<bool> change_queued{false};
};

/// Why a closed hub refuses a call.
std::exception_ptr hub_closed_error();

}  // namespace parley::internal
