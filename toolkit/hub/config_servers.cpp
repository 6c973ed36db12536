// A hub of a config file's servers.
#include <algorithm>

#include "toolkit/hub/core.hpp"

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

}  // namespace

Hub::Hub(const Config& config, HubOptions options) : core_(std::make_shared<internal::HubCore>(std::move(options))) {
  apply(config);
}

// A server keeps its place, so that the part of a prompt that a model's provider has cached stays the same.
void Hub::apply(const Config& config) {
  core_->edit([&](internal::Members& members) {
    const auto entry_name = [](const internal::SharedMember& member) -> std::optional<std::string_view> {
      if (!member->setup()->entry) return std::nullopt;
      return member->setup()->entry->name;
    };
    std::erase_if(members, [&](const internal::SharedMember& member) {
      const auto name = entry_name(member);
      return name && std::ranges::count(config.servers, *name, &ServerConfig::name) == 0;
    });
    const std::size_t kept = members.size();
    for (const ServerConfig& entry : config.servers) {
      const auto earlier = std::span(members).first(kept);
      const auto old = std::ranges::find(earlier, std::optional<std::string_view>(entry.name), entry_name);
      if (old == earlier.end()) {
        members.push_back(core_->make_member({entry.name, endpoint_or_refusal(entry)}, entry));
      } else if ((*old)->setup()->entry != entry) {
        *old = core_->make_member({entry.name, endpoint_or_refusal(entry)}, entry, old->get());
      }
    }
  });
}

}  // namespace parley
