#pragma once

#include <mutex>
#include <vector>

#include "client/runtime/running_call.hpp"
#include "parley/hub.hpp"

namespace parley::internal {

/// What the parts of one hub share. Safe from any thread. The hub's own logic runs on a loop of its own, and reaches
/// its servers as any application does.
class HubContext : public std::enable_shared_from_this<HubContext> {
 public:
  explicit HubContext(HubOptions hub_options);

  void announce(ServerStatus status);
  /// Keeps a client that was closed on the loop, where nothing can wait, until its last callback has returned.
  void keep_until_quiet(const std::shared_ptr<const Client>& client);
  /// Once every client is closed: waits for their callbacks and the hub's, unless it is called from one.
  void wait_for_callbacks();

  const HubOptions options;
  const std::shared_ptr<Dispatcher> dispatcher;
  Loop& loop = dispatcher->loop();
  const std::shared_ptr<CallbackLane> lane;
  std::atomic<bool> closed{false};

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Client>> closed_clients_;
};

/// Why a closed hub refuses a call.
std::exception_ptr hub_closed_error();

/// Throws an error that says which server it is about.
[[noreturn]] void throw_for_server(std::string_view server, const auto& error) {
  std::rethrow_exception(with_server_name(std::make_exception_ptr(error), server));
}

}  // namespace parley::internal
