#include "parley/hub.hpp"

#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/hub/core.hpp"

namespace parley {
namespace internal {
namespace {

template <class Definition>
std::vector<Offered<Definition>> catalogue_of(const Roster& roster) {
  std::vector<Offered<Definition>> all;
  for (const SharedMember& member : roster.members()) {
    const auto view = member->view_for_use();
    if (const auto* listing = view->listing<Definition>())
      all.insert(all.end(), listing->items.begin(), listing->items.end());
  }
  return all;
}

void switch_server(HubCore& core, std::string_view server, bool off) {
  core.edit([&](Members& members) {
    const SharedMember member = Roster(members).named(server);
    if (const auto& entry = member->setup()->entry; !off && entry && entry->disabled)
      throw_for_server(server, UsageError("its config file disables it: change that, and apply the file again"));
    if (member->switched_off() != off) std::ranges::replace(members, member, core.make_switched(*member, off));
  });
}

Async<> accept_definition(std::shared_ptr<HubCore> core, Offered<Tool> tool) {
  if (core->context->closed) std::rethrow_exception(hub_closed_error());
  core->roster()->named(tool.server)->accept(as_served(tool));
  co_return;
}

template <class Definition>
std::vector<Definition> served_entries(const HubMember::View& view) {
  std::vector<Definition> entries;
  if (const auto* listing = view.listing<Definition>()) {
    for (const Offered<Definition>& item : listing->items) {
      entries.push_back(item);
      entries.back().name = item.original_name;
    }
  }
  return entries;
}

/// A hidden tool is left out, so that one which a later rule lets in is held back until someone has seen it.
Snapshot accepted_snapshot(const HubMember::View& view) {
  const ServerState state = view.status.state;
  if (!view.client || (state != ServerState::ready && state != ServerState::lost)) {
    if (!view.stored) throw_unavailable(view.status);
    return *view.stored;
  }
  const ServerDescription server = view.client->server();
  Snapshot snapshot{.revision = server.revision,
                    .server = server.info,
                    .instructions = server.instructions,
                    .capabilities = server.capabilities.json(),
                    .client_capabilities = server.client_capabilities,
                    .tools = served_entries<Tool>(view),
                    .resources = served_entries<Resource>(view),
                    .templates = served_entries<ResourceTemplate>(view),
                    .prompts = served_entries<Prompt>(view)};
  if (const auto* tools = view.listing<Tool>())
    for (const HeldTool& held : tools->held)
      if (held.accepted) snapshot.tools.push_back(*held.accepted);
  return snapshot;
}

}  // namespace
}  // namespace internal

std::string_view to_string(ServerState state) noexcept {
  constexpr auto words = std::to_array<std::string_view>(
      {"queued", "connecting", "slow", "ready", "lost", "failed", "stored", "disabled"});
  return words[static_cast<std::size_t>(state)];
}

Hub::Hub(std::vector<HubServer> servers, HubOptions options)
    : core_(std::make_shared<internal::HubCore>(std::move(options))) {
  internal::Members first;
  for (HubServer& server : servers) first.push_back(core_->make_member(std::move(server)));
  core_->edit([&](internal::Members& members) { members = first; });
}

Hub& Hub::operator=(Hub&& other) noexcept {
  if (this != &other) close();
  core_.swap(other.core_);
  return *this;
}

Hub::~Hub() { close(); }

void Hub::add(HubServer server) {
  const internal::SharedMember member = core_->make_member(std::move(server));
  core_->edit([&](internal::Members& members) { members.push_back(member); });
}

void Hub::remove(std::string_view server) {
  core_->edit([&](internal::Members& members) { std::erase(members, internal::Roster(members).named(server)); });
}

void Hub::enable(std::string_view server) { internal::switch_server(*core_, server, false); }
void Hub::disable(std::string_view server) { internal::switch_server(*core_, server, true); }

Call<void> Hub::wait_async() const { return core_->wait_async(); }

std::vector<ServerStatus> Hub::status() const {
  const auto roster = core_->roster();
  std::vector<ServerStatus> all;
  all.reserve(roster->members().size());
  for (const auto& member : roster->members()) all.push_back(member->view()->status);
  return all;
}

ServerStatus Hub::status(std::string_view server) const { return core_->roster()->named(server)->view()->status; }
std::shared_ptr<const Client> Hub::client(std::string_view server) const {
  return core_->roster()->named(server)->view()->client;
}

std::vector<Offered<Tool>> Hub::tools() const { return internal::catalogue_of<Tool>(*core_->roster()); }
std::vector<Offered<Resource>> Hub::resources() const { return internal::catalogue_of<Resource>(*core_->roster()); }
std::vector<Offered<ResourceTemplate>> Hub::templates() const {
  return internal::catalogue_of<ResourceTemplate>(*core_->roster());
}
std::vector<Offered<Prompt>> Hub::prompts() const { return internal::catalogue_of<Prompt>(*core_->roster()); }

std::vector<Offered<Tool>> Hub::search(std::string_view query, std::size_t limit) const {
  return core_->search(query, limit);
}

std::vector<HeldTool> Hub::held() const {
  const auto roster = core_->roster();
  std::vector<HeldTool> all;
  for (const auto& member : roster->members()) {
    const auto view = member->view();
    if (const auto* tools = view->listing<Tool>()) all.insert(all.end(), tools->held.begin(), tools->held.end());
  }
  return all;
}

Call<void> Hub::accept_async(const HeldTool& held) const {
  return start_call(core_->context->dispatcher, "accepting a tool", internal::accept_definition(core_, held.tool));
}

Snapshot Hub::snapshot(std::string_view server) const {
  const internal::SharedMember member = core_->roster()->named(server);
  return internal::accepted_snapshot(*member->view()).redacted(member->setup()->server.endpoint.secrets);
}

void Hub::refresh(std::string_view server) const {
  core_->context->loop.post([member = core_->roster()->named(server)] { member->refresh(); });
}

Call<void> Hub::close_async() const { return core_->close_async(); }

void Hub::close() const noexcept {
  if (!core_) return;
  // A callback may destroy this object as soon as it sees the hub closed.
  const std::shared_ptr<internal::HubCore> core = core_;
  if (core->context->loop.inherited()) {
    internal::abandon_inherited(core);
    return;
  }
  Call<void> closing = core->close_async();
  if (internal::Loop::current() != nullptr) return;
  closing.get();
  core->context->wait_for_callbacks();
}

}  // namespace parley
