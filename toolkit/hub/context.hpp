#pragma once

#include <atomic>
#include <memory>
#include <unordered_set>

#include "parley/hub.hpp"
#include "toolkit/hub/calls.hpp"

namespace parley::internal {

/// What the parts of one hub share. Safe from any thread, except where it says otherwise.
struct HubContext : std::enable_shared_from_this<HubContext> {
  explicit HubContext(HubOptions hub_options);

  void announce(ServerStatus status);
  void announce_change();

  const HubOptions options;
  Loop& loop = shared_loop();
  const std::shared_ptr<const Dispatcher> dispatcher;
  const std::shared_ptr<CallbackLane> lane;
  CallbackScope scope;
  std::atomic<bool> closed{false};
  std::atomic<bool> change_queued{false};
  /// On the loop: the calls that wait for approval.
  std::unordered_set<std::shared_ptr<Latch>> unapproved;
};

/// Why a closed hub refuses a call.
std::exception_ptr hub_closed_error();

/// Asks the application, and then calls the tool.
Call<ToolResult> call_once_approved(std::shared_ptr<HubContext> context, Tools tools, ToolUse use, CallOptions options);

}  // namespace parley::internal
