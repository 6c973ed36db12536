#include "toolkit/hub/core.hpp"

#include <algorithm>
#include <unordered_set>

#include "client/base/text.hpp"
#include "toolkit/hub/names.hpp"
#include "toolkit/hub/server_options.hpp"

namespace parley::internal {
namespace {

/// Appends those of `members` that are not among `others`.
void append_missing(const Members& members, const Members& others, Members& missing) {
  const std::unordered_set<SharedMember> present(others.begin(), others.end());
  std::ranges::copy_if(members, std::back_inserter(missing),
                       [&](const SharedMember& member) { return !present.contains(member); });
}

bool is_on_its_way(const SharedMember& member) {
  return member->state() == ServerState::queued || member->state() == ServerState::connecting;
}

bool says_nothing(const HubChange& change) {
  return change.servers_added.empty() && change.servers_removed.empty() && change.tools.empty() &&
         change.resources.empty() && change.templates.empty() && change.prompts.empty() && change.held.empty();
}

}  // namespace

Roster::Roster(Members members) : members_(std::move(members)) {
  for (const SharedMember& member : members_)
    if (const auto [other, added] = by_label_.emplace(member->label(), member); !added)
      throw UsageError(concat("the servers ", in_quotes(other->second->name()), " and ", in_quotes(member->name()),
                              " would have the same name in the hub: rename one"));
}

const SharedMember& Roster::named(std::string_view server) const {
  const auto found = by_label_.find(server_label(server));
  if (found == by_label_.end() || found->second->name() != server)
    throw UsageError(concat("the hub has no server ", in_quotes(server)));
  return found->second;
}

SharedMember Roster::owner_of(std::string_view name) const {
  const auto found = by_label_.find(name.substr(0, name.find(label_separator)));
  return found == by_label_.end() ? nullptr : found->second;
}

HubCore::HubCore(HubOptions options) : context(std::make_shared<HubContext>(std::move(options))) {
  if (context->options.max_connecting == 0) throw UsageError("max_connecting must be at least 1");
}

std::shared_ptr<const Roster> HubCore::roster() const {
  refuse_if_inherited(context->loop);
  const std::lock_guard lock(mutex_);
  return roster_;
}

void HubCore::edit(const std::function<void(Members&)>& change) {
  for (;;) {
    const std::shared_ptr<const Roster> before = roster();
    Members members = before->members();
    change(members);
    const auto after = std::make_shared<const Roster>(std::move(members));

    const std::lock_guard lock(mutex_);
    if (context->closed) std::rethrow_exception(hub_closed_error());
    if (roster_ != before) continue;
    append_missing(after->members(), before->members(), joined_);
    append_missing(before->members(), after->members(), left_);
    roster_ = after;
    // The first edit is the hub's constructor, whose servers are no news.
    if (!std::exchange(edited_, true))
      for (const SharedMember& member : after->members()) announced_.emplace_back(member->name(), Listings());
    break;
  }
  schedule();
}

HubMember::Observers HubCore::observers() {
  const auto calling = [weak = weak_from_this()](void (HubCore::*method)()) {
    return [weak, method] {
      if (const auto self = weak.lock()) (*self.*method)();
    };
  };
  return {.on_progress = calling(&HubCore::schedule), .on_listing = calling(&HubCore::announce_change)};
}

SharedMember HubCore::make_member(HubServer server, std::optional<ServerConfig> entry, const HubMember* replaced) {
  if (context->options.prepare) context->options.prepare(server);
  std::shared_ptr<const Snapshot> stored = replaced != nullptr ? replaced->view()->stored : nullptr;
  if (server.snapshot) stored = std::make_shared<Snapshot>(*std::exchange(server.snapshot, std::nullopt));
  const bool switched_off = server.disabled || (replaced != nullptr && replaced->switched_off());
  ClientOptions options = options_for(server, context->options, entry);
  auto setup = std::make_shared<ServerSetup>(ServerSetup{std::move(server), std::move(options), std::move(entry)});
  return std::make_shared<HubMember>(context, observers(), std::move(setup), std::move(stored), switched_off);
}

SharedMember HubCore::make_switched(const HubMember& member, bool switched_off) {
  return std::make_shared<HubMember>(context, observers(), member.setup(), member.view()->stored, switched_off);
}

std::vector<Offered<Tool>> HubCore::search(std::string_view query, std::size_t limit) const {
  const std::shared_ptr<const Roster> servers = roster();
  std::vector<std::shared_ptr<const HubMember::View>> views;
  std::vector<const ToolIndex*> indexes;
  for (const SharedMember& member : servers->members()) {
    views.push_back(member->view_for_use());
    if (const auto* tools = views.back()->listing<Tool>()) indexes.push_back(&tools->index);
  }
  return search_tools(indexes, query, limit);
}

// The lane holds the hub weakly, or a job that an executor never runs would keep both alive.
void HubCore::announce_change() {
  if (!context->options.on_change || context->closed || change_queued_.exchange(true)) return;
  context->lane->push([weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    self->change_queued_ = false;
    const HubChange change = self->take_change();
    if (!self->context->closed && !says_nothing(change)) self->context->options.on_change(change);
  });
}

// Comparing at the last moment merges any number of changes exactly, and leaves nothing to queue.
HubChange HubCore::take_change() {
  const std::shared_ptr<const Roster> servers = roster();
  const Catalogue earlier = std::exchange(announced_, {});
  std::unordered_map<std::string_view, Listings> unmatched(earlier.begin(), earlier.end());
  HubChange change;
  for (const SharedMember& member : servers->members()) {
    announced_.emplace_back(member->name(), member->view()->listings);
    const auto before = unmatched.extract(member->name());
    if (!before) change.servers_added.push_back(member->name());
    add_differences(before ? before.mapped() : Listings(), announced_.back().second, change);
  }
  for (const auto& [name, listings] : earlier) {
    if (!unmatched.contains(name)) continue;
    change.servers_removed.push_back(name);
    add_differences(listings, {}, change);
  }
  return change;
}

void HubCore::schedule() {
  if (!scheduled_.exchange(true)) context->loop.post([self = shared_from_this()] { self->advance(); });
}

void HubCore::advance() {
  scheduled_ = false;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Roster> servers = roster_;
  const Members joined = std::exchange(joined_, {});
  const Members left = std::exchange(left_, {});
  const bool closed = context->closed;
  lock.unlock();

  for (const SharedMember& member : joined)
    if (!is_on_its_way(member)) context->announce(member->view()->status);
  for (const SharedMember& member : left) {
    const ConnectionError why("it was removed, disabled or reconfigured", {.delivery = Delivery::not_sent});
    see_off(member, std::make_exception_ptr(why));
  }
  if (!joined.empty() || !left.empty()) announce_change();
  if (!closed) {
    give_turns(servers->members());
  } else if (!std::exchange(closing_, true)) {
    for (const SharedMember& member : servers->members()) see_off(member, hub_closed_error());
  }
  advanced_.raise();
}

void HubCore::see_off(const SharedMember& member, const std::exception_ptr& why) {
  const auto leaving = leaving_.insert(leaving_.end(), {member, member->close(why)});
  // Not at once, since the member is still at work further up the stack.
  leaving->closing.start([self = shared_from_this(), leaving] {
    self->context->loop.post([self, leaving] {
      self->leaving_.erase(leaving);
      self->schedule();
    });
  });
}

void HubCore::give_turns(const Members& members) {
  auto connecting = static_cast<std::size_t>(std::ranges::count(members, ServerState::connecting, &HubMember::state));
  for (const SharedMember& member : members) {
    if (connecting >= context->options.max_connecting) break;
    if (member->state() != ServerState::queued) continue;
    // The process that it replaces may still hold a lock or a port.
    if (std::ranges::any_of(leaving_, [&](const Leaving& old) { return old.member->name() == member->name(); }))
      continue;
    ++connecting;
    member->start();
  }
}

Async<> HubCore::until_settled(std::shared_ptr<HubCore> self) {
  std::shared_ptr<const Roster> servers = self->roster();
  for (const SharedMember& member : servers->members()) member->renew_expired();
  Timer renewal_limit(self->context->loop);
  renewal_limit.start(self->context->options.patience, [&self] { self->schedule(); });
  const auto is_awaited = [&](const SharedMember& member) {
    return is_on_its_way(member) || (renewal_limit.running() && member->renewing());
  };
  while (!self->context->closed && std::ranges::any_of(servers->members(), is_awaited)) {
    co_await self->advanced_.next();
    servers = self->roster();
  }
  if (self->context->closed) std::rethrow_exception(hub_closed_error());
}

Async<> HubCore::until_closed(std::shared_ptr<HubCore> self) {
  while (!self->closing_ || !self->leaving_.empty()) co_await self->advanced_.next();
  self->context->loop.retire();
}

Call<void> HubCore::wait_async() {
  return start_call(context->dispatcher, "waiting for the hub", until_settled(shared_from_this()));
}

// The servers close although the call is cancelled.
Call<void> HubCore::close_async() {
  refuse_if_inherited(context->loop);
  context->closed = true;
  schedule();
  return start_call(context->dispatcher, "closing the hub", until_closed(shared_from_this()));
}

}  // namespace parley::internal
