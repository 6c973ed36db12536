#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

namespace parley::internal {

/// A web server for one request: the one that ends a login. For one thread at a time.
class LoopbackReceiver {
 public:
  /// Listens on `port`, or on any if that is zero. `localhost` may lead to `::1`, so with `by_name` it listens there
  /// too. Throws `AuthorizationError`.
  LoopbackReceiver(std::uint16_t port, bool by_name);
  LoopbackReceiver(const LoopbackReceiver&) = delete;
  LoopbackReceiver& operator=(const LoopbackReceiver&) = delete;
  ~LoopbackReceiver();

  [[nodiscard]] std::string origin() const;
  /// Waits for a request with this path and `state`, and returns its URL. Any other gets a 404.
  std::string receive(std::string_view path, std::string_view state, const std::stop_token& stop);

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace parley::internal
