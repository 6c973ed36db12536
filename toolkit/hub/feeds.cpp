// How a server's lists are kept current.
#include <unordered_set>

#include "client/base/text.hpp"
#include "toolkit/hub/member.hpp"
#include "toolkit/hub/names.hpp"

namespace parley::internal {
namespace {

/// The hub lists only when it has reason to think that the list is new.
CallOptions past_the_cache() { return {.bypass_cache = true}; }

/// Gives each tool or prompt its name in the hub. Of two with one name, the first stays.
template <class Definition>
void give_hub_names(std::string_view label, std::vector<Offered<Definition>>& items) {
  std::unordered_set<std::string> seen;
  std::erase_if(items, [&](const Definition& item) { return !seen.insert(item.name).second; });
  std::vector<std::string_view> originals;
  originals.reserve(items.size());
  for (const Offered<Definition>& item : items) originals.push_back(item.original_name);
  std::vector<std::string> names = hub_names(label, originals);
  for (std::size_t index = 0; index < items.size(); ++index) items[index].name = std::move(names[index]);
}

}  // namespace

template <class Definition>
void HubMember::offer(std::vector<Definition> definitions) {
  constexpr bool called_by_name = std::same_as<Definition, Tool> || std::same_as<Definition, Prompt>;
  const auto listing = std::make_shared<Listing<Definition>>();
  listing->items.reserve(definitions.size());
  for (Definition& definition : definitions) {
    if (std::same_as<Definition, Tool> && !offers_tool(context_->options, name(), definition.name)) continue;
    std::string original = definition.name;
    listing->items.push_back({std::move(definition), name(), std::move(original)});
  }
  if constexpr (called_by_name) {
    give_hub_names(label_, listing->items);
    for (const Offered<Definition>& item : listing->items) listing->by_name.emplace(item.name, &item);
  }
  auto& slot = std::get<SharedListing<Definition>>(next_.listings);
  if (!slot && definitions.empty()) return;
  slot = listing;
  publish();
  context_->announce_change();
}

Async<> HubMember::load_tools() {
  std::vector<Tool> tools;
  if (const Tools facade = next_.client->tools()) {
    const auto call = facade.list_async(past_the_cache());
    tools = co_await result_of(context_->loop, call);
  }
  offer(std::move(tools));
}

Async<> HubMember::load_resources() {
  const Resources facade = next_.client->resources();
  if (!facade) {
    offer<Resource>({});
    offer<ResourceTemplate>({});
    co_return;
  }
  const auto resources = facade.list_async(past_the_cache());
  const auto templates = facade.templates_async(past_the_cache());
  offer(co_await result_of(context_->loop, resources));
  offer(co_await result_of(context_->loop, templates));
}

Async<> HubMember::load_prompts() {
  std::vector<Prompt> prompts;
  if (const Prompts facade = next_.client->prompts()) {
    const auto call = facade.list_async(past_the_cache());
    prompts = co_await result_of(context_->loop, call);
  }
  offer(std::move(prompts));
}

Async<> HubMember::watch(Feed& feed) {
  if (feed.watched || !next_.client->capabilities().has(concat(feed.capability, ".listChanged"))) co_return;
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
    const auto call = feed.watch(*next_.client, later([&feed](HubMember&) { feed.stale.raise(); }), options);
    feed.subscription = co_await result_of(context_->loop, call);
    feed.watched = true;
    feed.unwatched_why.clear();
  } catch (const Error& error) {
    feed.unwatched_why = error.what();
  }
}

Async<> HubMember::watch_again(Feed& feed, SubscriptionEnd end) {
  feed.watched = false;
  // A server behind a gateway ends every stream sooner or later.
  if (end.reason == SubscriptionEnd::Reason::server_ended)
    co_await sleep_for(context_->loop, feed.rewatch_backoff.next(context_->loop.now()));
  feed.stale.raise();
}

Async<> HubMember::follow(Feed& feed) {
  const bool wanted = offers_server(context_->options, name());
  for (;;) {
    const std::size_t round = round_;
    try {
      if (wanted) {
        co_await watch(feed);
        Async<> loading = (this->*feed.load)();
        co_await loading;
      }
      feed.error = nullptr;
    } catch (...) {
      feed.error = std::current_exception();
    }
    if (feed.error && !next_.client->connected()) {
      // The client has tried again already. A server that dies of being listed must not be started for ever.
      later([why = feed.error](HubMember& self) { self.give_up(why); })();
      co_return;
    }
    if (next_.client->connected()) loss_ = nullptr;
    if (round == round_) feed.awaited = false;
    update_status();
    co_await feed.stale;
    if (!feed.awaited) co_await sleep_for(context_->loop, feed.relist_backoff.next(context_->loop.now()));
  }
}

}  // namespace parley::internal
