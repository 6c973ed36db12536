#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "parley/call.hpp"

namespace parley {

namespace internal {
class Subscriber;
}

/// Why a subscription stopped delivering.
struct SubscriptionEnd {
  enum class Reason : std::uint8_t {
    server_ended,     ///< The server closed it.
    refused,          ///< The server would not renew it.
    connection_lost,  ///< The only one that is not final: a reconnect renews the subscription.
    client_closed,
  };
  Reason reason = Reason::server_ended;
  std::string message{};
  std::exception_ptr error{};  ///< The failure behind it, if there was one, such as the server's `RpcError`.
};

/// Options of a subscription.
struct SubscribeOptions {
  /// Runs as a callback, after the last event, unless the owner ended the subscription itself.
  std::function<void(const SubscriptionEnd&)> on_end{};
  /// Apply to the request that opens it. Once acknowledged, a subscription has no time limit.
  CallOptions call{};
};

/// Keeps events coming until it is destroyed or reset. Handles are independent, even for one URI. Use one handle from
/// one thread at a time. It may outlive its client.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  explicit Subscription(std::shared_ptr<internal::Subscriber> subscriber) noexcept;
  Subscription(Subscription&& other) noexcept = default;
  Subscription& operator=(Subscription&& other) noexcept;
  ~Subscription();

  /// Whether events can still arrive on the present connection.
  [[nodiscard]] bool active() const noexcept;
  /// Unsubscribes. No callback starts afterwards. One that runs on another thread is waited for.
  void reset() noexcept;

 private:
  std::shared_ptr<internal::Subscriber> subscriber_;
};

}  // namespace parley
