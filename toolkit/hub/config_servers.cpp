// A hub of a config file's servers.
#include "parley/hub.hpp"

#include "parley/config.hpp"

namespace parley {
namespace {

/// A faulty entry gives an endpoint that fails to open, so that the fault shows in its server's status.
Endpoint endpoint_or_refusal(const ServerConfig& server) {
  try {
    return server.endpoint();
  } catch (const UsageError& fault) {
    return {.name = server.name,
            .open = [fault](const std::shared_ptr<Receiver>&, const Limits&) -> std::unique_ptr<Transport> {
              throw UsageError(fault);
            }};
  }
}

std::vector<HubServer> enabled_servers(const Config& config) {
  std::vector<HubServer> servers;
  for (const ServerConfig& server : config.servers)
    if (!server.disabled) servers.push_back({server.name, endpoint_or_refusal(server)});
  return servers;
}

}  // namespace

Hub::Hub(const Config& config, HubOptions options) : Hub(enabled_servers(config), std::move(options)) {}

}  // namespace parley
