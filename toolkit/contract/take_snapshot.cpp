#include "parley/snapshot.hpp"

namespace parley {
namespace {

Snapshot list_contract(const Client& client, const CallOptions& options) {
  const ServerDescription server = client.server();
  Snapshot contract{server.revision, server.info, server.instructions, server.capabilities.json(),
                    server.client_capabilities};
  if (client.tools()) contract.tools = client.tools().list(options);
  if (client.prompts()) contract.prompts = client.prompts().list(options);
  if (client.resources()) {
    contract.resources = client.resources().list(options);
    contract.templates = client.resources().templates(options);
  }
  return contract;
}

}  // namespace

Snapshot snapshot(const Client& client, CallOptions options) {
  // Some servers go on adding tools just after the handshake, so list until two rounds agree.
  constexpr int most_rounds = 5;
  options.bypass_cache = true;
  Snapshot contract = list_contract(client, options);
  for (int round = 1; round < most_rounds; ++round)
    if (const Json earlier = std::exchange(contract, list_contract(client, options)).json(); earlier == contract.json())
      break;
  return contract;
}

Handlers declining_handlers(const Json& capabilities) {
  const Capabilities wanted(capabilities);
  const auto refuse = [](const SamplingRequest& /*request*/) -> SamplingResult {
    throw RpcError(-1, "this client has no model to sample");
  };
  Handlers handlers;
  if (wanted.has("elicitation.url"))
    handlers.url = [](const UrlRequest& /*request*/) { return ElicitResult::decline(); };
  if (wanted.has("elicitation.form") || (wanted.has("elicitation") && !handlers.url))
    handlers.form = [](const FormRequest& /*request*/) { return ElicitResult::decline(); };
  if (wanted.has("sampling")) handlers.sampling = refuse;
  if (wanted.has("sampling.tools")) handlers.sampling_with_tools = refuse;
  if (wanted.has("roots")) handlers.roots = [](const RootsRequest& /*request*/) { return std::vector<Root>(); };
  return handlers;
}

Json every_client_capability() {
  return {{"elicitation", {{"form", {}}, {"url", {}}}}, {"sampling", {{"tools", {}}}}, {"roots", {}}};
}

}  // namespace parley
