// How a server's lists are kept current.
#include <unordered_set>

#include "client/base/text.hpp"
#include "toolkit/hub/member.hpp"
#include "toolkit/hub/names.hpp"

namespace parley::internal {
namespace {

/// How long a list is used when its server gives no time for it, or fails to renew it. The reads of one turn of an
/// agent then share one listing.
constexpr Duration brief_lifetime = std::chrono::seconds(1);

/// The facade that lists each kind of definition, and its methods for that.
template <class Definition>
struct ListMethods;
template <>
struct ListMethods<Tool> {
  static constexpr auto facade = &Client::tools;
  static constexpr auto all = &Tools::list_async;
  static constexpr auto page = &Tools::list_page_async;
};
template <>
struct ListMethods<Resource> {
  static constexpr auto facade = &Client::resources;
  static constexpr auto all = &Resources::list_async;
  static constexpr auto page = &Resources::list_page_async;
};
template <>
struct ListMethods<ResourceTemplate> {
  static constexpr auto facade = &Client::resources;
  static constexpr auto all = &Resources::templates_async;
  static constexpr auto page = &Resources::templates_page_async;
};
template <>
struct ListMethods<Prompt> {
  static constexpr auto facade = &Client::prompts;
  static constexpr auto all = &Prompts::list_async;
  static constexpr auto page = &Prompts::list_page_async;
};

/// Whether a first page will do for its list. The client's own walk follows cursors, and reports repeated entries.
template <class Definition>
bool is_whole_list(const Page<Definition>& page) {
  std::unordered_set<std::string_view> keys;
  for (const Definition& item : page.items) keys.insert(key_of(item));
  return !page.next_cursor && keys.size() == page.items.size();
}

// https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#time-to-live-ttl-field
template <class Definition>
Duration lifetime_of(const Page<Definition>& first, bool watched) {
  const Duration ttl(first.ttl_ms.value_or(0));
  if (ttl <= Duration(0)) return watched || !first.ttl_ms ? Duration::max() : brief_lifetime;
  // Each page has a time of its own. The client's cache knows those, and answers for the pages that are still fresh.
  return first.next_cursor ? std::min(ttl, brief_lifetime) : ttl;
}

}  // namespace

template <class Definition>
void HubMember::offer(SharedListing<Definition> listing) {
  auto& slot = std::get<SharedListing<Definition>>(next_.listings);
  bool has_entries = !listing->items.empty();
  if constexpr (std::same_as<Definition, Tool>) has_entries |= !listing->held.empty() || !listing->hidden.empty();
  if (slot || has_entries) slot = std::move(listing);
}

void HubMember::offer_stored() {
  if (!next_.stored || !offers_server(context_->options, name())) return;
  offer(make_tool_listing(context_->options, setup_->server, next_.stored->tools, nullptr));
  offer(make_listing(name(), next_.stored->resources));
  offer(make_listing(name(), next_.stored->templates));
  offer(make_listing(name(), next_.stored->prompts));
}

void HubMember::offer_tools(std::vector<Tool> tools) {
  offer(make_tool_listing(context_->options, setup_->server, std::move(tools),
                          next_.stored ? &next_.stored->tools : nullptr));
}

void HubMember::accept(Tool definition) {
  if (!next_.stored) throw_for_server(name(), UsageError("the server has no snapshot, so none of its tools is held"));
  const auto stored = std::make_shared<Snapshot>(*next_.stored);
  std::erase_if(stored->tools, [&](const Tool& tool) { return tool.name == definition.name; });
  stored->tools.push_back(std::move(definition));
  next_.stored = stored;
  if (const auto* tools = next_.listing<Tool>(); tools != nullptr && next_.client) {
    offer_tools(served_tools(*tools));
  } else if (!disabled() && !failure_) {
    offer_stored();
  }
  update_status();
}

template <class Definition>
Async<std::vector<Definition>> HubMember::fetch(Feed& feed) {
  using Methods = ListMethods<Definition>;
  const auto facade = (*next_.client.*Methods::facade)();
  if (!facade) co_return std::vector<Definition>();
  const CallOptions options{.bypass_cache = feed.past_cache};
  // Only a page tells its `ttlMs`.
  if (next_.client->revision() > latest_legacy_revision) {
    const auto call = (facade.*Methods::page)({}, options);
    Page<Definition> first = co_await result_of(context_->loop, call);
    feed.expiry = std::min(feed.expiry, Loop::after(context_->loop.now(), lifetime_of(first, feed.watched)));
    if (is_whole_list(first)) co_return std::move(first.items);
  }
  const auto call = (facade.*Methods::all)(options);
  co_return co_await result_of(context_->loop, call);
}

Async<> HubMember::load_tools(Feed& feed) { offer_tools(co_await fetch<Tool>(feed)); }

Async<> HubMember::load_resources(Feed& feed) {
  std::vector<Resource> resources = co_await fetch<Resource>(feed);
  offer(make_listing(name(), std::move(resources)));
  update_status();
  std::vector<ResourceTemplate> templates = co_await fetch<ResourceTemplate>(feed);
  offer(make_listing(name(), std::move(templates)));
}

Async<> HubMember::load_prompts(Feed& feed) {
  std::vector<Prompt> prompts = co_await fetch<Prompt>(feed);
  offer(make_listing(name(), std::move(prompts)));
}

// The client itself renews both the subscription and the level after a reconnect.
Async<> HubMember::load_log(Feed& feed) {
  const Logging logging = next_.client->logging();
  if (feed.watched || !logging || !context_->options.on_log) co_return;
  const auto watching = logging.watch_async(context_->options.on_log);
  feed.subscription = co_await result_of(context_->loop, watching);
  const auto setting = logging.set_level_async(context_->options.log_level);
  try {
    co_await result_of(context_->loop, setting);
  } catch (const RpcError& error) {
    // A server whose logging is only assumed may send its entries although it cannot be given a level.
    if (error.code() != rpc_code::method_not_found) throw;
  }
  feed.watched = true;
}

void HubMember::reload_soon(Feed& feed) {
  ++feed.requested;
  if (!feed.delay.running())
    feed.delay.start(feed.reload_backoff.next(context_->loop.now()), [&feed] { feed.due.raise(); });
}

void HubMember::on_changed(Feed& feed) {
  if (!next_.client) return;
  feed.changed = true;
  reload_soon(feed);
  update_status();
}

void HubMember::doubt_tools() {
  later([](HubMember& self) { self.on_changed(self.tools_feed()); })();
}

// A server that is lost is started again for a call, and not for a look at its lists.
void HubMember::renew_expired() {
  if (loss_ || context_->loop.now() < next_.expiry) return;
  for (Feed& feed : feeds_) {
    if (context_->loop.now() < feed.expiry) continue;
    feed.expiry = TimePoint::max();
    reload_soon(feed);
    feed.renewal = feed.requested;
  }
  update_status();
}

bool HubMember::renewing() const {
  return std::ranges::any_of(feeds_, [](const Feed& feed) { return feed.served < feed.renewal; });
}

Async<> HubMember::watch(Feed& feed) {
  if (feed.watched || feed.watch == nullptr) co_return;
  if (!next_.client->capabilities().has(concat(feed.capability, ".listChanged"))) co_return;
  SubscribeOptions options;
  options.on_end = [weak = weak_from_this(), &feed](const SubscriptionEnd& end) {
    using enum SubscriptionEnd::Reason;
    const auto self = weak.lock();
    if (!self || (end.reason != server_ended && end.reason != refused)) return;
    self->later([&feed, end](HubMember& member) {
      feed.rewatch = member.watch_again(feed, end);
      feed.rewatch.start();
    })();
  };
  // The lists wait for this, so that no change falls between the two.
  options.call.timeout = context_->options.patience;
  try {
    const auto call = feed.watch(*next_.client, later([&feed](HubMember& self) { self.on_changed(feed); }), options);
    feed.subscription = co_await result_of(context_->loop, call);
    feed.watched = true;
    feed.unwatched_why.clear();
  } catch (const Error&) {
    feed.unwatched_why = problem_of(std::current_exception(), name());
  }
}

Async<> HubMember::watch_again(Feed& feed, SubscriptionEnd end) {
  feed.watched = false;
  // A server behind a gateway ends every stream sooner or later.
  if (end.reason == SubscriptionEnd::Reason::server_ended)
    co_await sleep_for(context_->loop, feed.rewatch_backoff.next(context_->loop.now()));
  on_changed(feed);
}

Async<> HubMember::follow(Feed& feed) {
  const bool offered = offers_server(context_->options, name());
  for (;;) {
    const std::size_t request = feed.requested;
    feed.delay.stop();
    feed.past_cache = std::exchange(feed.changed, false);
    feed.expiry = TimePoint::max();
    try {
      if (offered) {
        co_await watch(feed);
        Async<> loading = (this->*feed.load)(feed);
        co_await loading;
      }
      feed.error = nullptr;
    } catch (...) {
      feed.error = std::current_exception();
    }
    if (next_.client->connected()) {
      loss_ = nullptr;
    } else if (feed.error && feed.past_cache) {
      // The client has tried again already. A server that dies of being listed must not be started for ever.
      later([why = feed.error](HubMember& self) { self.give_up(why); })();
      co_return;
    }
    if (feed.error) feed.expiry = Loop::after(context_->loop.now(), brief_lifetime);
    feed.served = request;
    update_status();
    do {
      co_await feed.due;
    } while (feed.served == feed.requested);
  }
}

}  // namespace parley::internal
