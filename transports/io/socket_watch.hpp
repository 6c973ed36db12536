#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace parley::internal {

/// Tells the shared loop's users when a socket that someone else owns is ready, for as long as it is. Use it only on
/// the loop, and destroy it before the socket is closed.
class SocketWatch {
 public:
  enum class Ready : std::uint8_t { to_read, to_write };

  /// `on_ready` may destroy this object. Throws `std::exception` if the socket cannot be watched.
  SocketWatch(int socket, std::function<void(Ready)> on_ready);
  SocketWatch(const SocketWatch&) = delete;
  SocketWatch& operator=(const SocketWatch&) = delete;
  ~SocketWatch();

  /// Sets what to report. Turning reading off and on again keeps the socket registered, so it is cheap.
  void want(bool read, bool write);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace parley::internal
