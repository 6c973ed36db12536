#include "client/base/text.hpp"
#include "parley/client.hpp"
#include "parley/diff.hpp"
#include "parley/snapshot.hpp"
#include "toolkit/contract/extension_lists.hpp"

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
  internal::contract::take_extension_lists(client, options, contract);
  return contract.redacted(client.secrets());
}

}  // namespace

Snapshot snapshot(const Client& client, CallOptions options) {
  // Some servers go on adding tools just after the handshake, so list until two rounds agree.
  constexpr int most_rounds = 5;
  options.bypass_cache = true;
  Snapshot contract = list_contract(client, options);
  for (int round = 2;; ++round) {
    const Snapshot earlier = std::exchange(contract, list_contract(client, options));
    if (earlier.json() == contract.json()) return contract;
    if (round < most_rounds) continue;
    const std::vector<Change> changes = diff(earlier, contract).changes;
    throw ProtocolError(
        internal::concat("the server's lists differed in each of ", std::to_string(most_rounds),
                         " rounds, so it has no contract to record",
                         changes.empty() ? "" : ". Last, " + changes[0].path + ": " + changes[0].message));
  }
}

std::optional<Revision> find_oldest_revision(const Endpoint& endpoint, Revision newest, const ClientOptions& options,
                                             const std::stop_token& stop) {
  for (const Revision revision : all_revisions) {
    if (revision == newest) break;
    ClientOptions pinned = options;
    pinned.revision = revision;
    pinned.require.clear();
    try {
      connect_async(endpoint, std::move(pinned)).get(stop).close();
      return revision;
    } catch (const UsageError&) {
      return std::nullopt;
    } catch (const Error& refusal) {
      if (refusal.kind() == ErrorKind::cancelled || refusal.kind() == ErrorKind::authorization) throw;
    }
  }
  return newest;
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
