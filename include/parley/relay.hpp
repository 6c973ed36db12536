#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "parley/call.hpp"
#include "parley/transport.hpp"

namespace parley {

namespace internal {
class RelayCore;
}

/// Something that a relay has for its caller. A plain value.
struct RelayEvent {
  enum class Kind : std::uint8_t {
    message,        ///< JSON-RPC for the client, on one line.
    server_output,  ///< What the server wrote to stderr, which may hold its secrets.
    problem,        ///< A fault that the relay got past, or answered with an error.
    closed,         ///< The last event.
  };
  Kind kind = Kind::message;
  std::string text{};
  std::exception_ptr error{};  ///< For `closed`: a `parley::Error`, unless the caller asked for it.
};

/// One connection to an endpoint, for a client that is not Parley. The client negotiates for itself, and its messages
/// pass unchanged, except that the endpoint sees only whole numbers as ids, and `Endpoint::allows_tool` is applied.
/// Every method is safe from any thread. Destroying it closes the connection.
class Relay {
 public:
  explicit Relay(Endpoint endpoint, const Limits& limits = {});
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  /// Passes on a message from the client. It does not wait.
  void send(std::string message) const;
  /// Waits for the next event. Nothing if none comes in time.
  [[nodiscard]] std::optional<RelayEvent> next(Duration timeout) const;
  /// Starts to close, once the requests in flight are answered or `longest_wait` is over.
  void close(Duration longest_wait = {}) const;

 private:
  std::shared_ptr<internal::RelayCore> core_;
};

}  // namespace parley
