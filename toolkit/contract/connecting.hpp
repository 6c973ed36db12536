#pragma once

#include <stop_token>

#include "parley/client.hpp"

namespace parley::internal::contract {

/// `connect`, which a stop ends with a `CancelledError`.
inline Client connect_until_stopped(const Endpoint& endpoint, ClientOptions options, const std::stop_token& stop) {
  Call<Client> connecting = connect_async(endpoint, std::move(options));
  const std::stop_callback cancel(stop, [connecting] { connecting.cancel(); });
  return connecting.get();
}

}  // namespace parley::internal::contract
