#include "toolkit/hub/listing.hpp"

#include <unordered_set>

#include "toolkit/hub/names.hpp"

namespace parley::internal {
namespace {

/// Of two entries with one key, the first stays. Tools and prompts get the hub's names.
template <class Definition>
std::vector<Offered<Definition>> as_offered(const std::string& server, std::vector<Definition> definitions) {
  std::vector<Offered<Definition>> items;
  items.reserve(definitions.size());
  std::unordered_set<std::string_view> seen;
  for (Definition& definition : definitions) {
    if (seen.contains(key_of(definition))) continue;
    std::string original = definition.name;
    items.push_back({std::move(definition), server, std::move(original)});
    seen.insert(key_of(items.back()));
  }
  if constexpr (std::same_as<Definition, Tool> || std::same_as<Definition, Prompt>) {
    std::vector<std::string_view> originals;
    originals.reserve(items.size());
    for (const Offered<Definition>& item : items) originals.push_back(item.original_name);
    std::vector<std::string> names = hub_names(server_label(server), originals);
    for (std::size_t index = 0; index < items.size(); ++index) items[index].name = std::move(names[index]);
  }
  return items;
}

template <class Definition>
void index_by_key(Entries<Definition>& entries) {
  entries.by_key.reserve(entries.items.size());
  for (const Offered<Definition>& item : entries.items) entries.by_key.emplace(key_of(item), &item);
}

/// A snapshot has "[redacted]" where the live definition may have a secret.
bool is_accepted(const Tool& live, const Tool& accepted, const Secrets& secrets) {
  return same_definition(live, accepted) ||
         same_definition(Snapshot{.tools = {live}}.redacted(secrets).tools[0], accepted);
}

void hold_back_changed(Listing<Tool>& listing, const std::vector<Tool>& accepted, const Secrets& secrets) {
  std::unordered_map<std::string_view, const Tool*> by_name;
  for (const Tool& tool : accepted) by_name.emplace(tool.name, &tool);
  for (Offered<Tool>& tool : std::exchange(listing.items, {})) {
    const auto found = by_name.find(tool.original_name);
    if (found == by_name.end()) {
      listing.held.push_back({std::move(tool)});
    } else if (!is_accepted(as_served(tool), *found->second, secrets)) {
      listing.held.push_back({std::move(tool), *found->second});
    } else {
      listing.items.push_back(std::move(tool));
    }
  }
}

template <class Definition>
void compare_lists(const Listings& before, const Listings& now, ListChange<Definition>& change) {
  const auto& old_listing = std::get<SharedListing<Definition>>(before);
  const auto& new_listing = std::get<SharedListing<Definition>>(now);
  if (old_listing == new_listing) return;
  const Entries<Definition> none{};
  const Entries<Definition>& old_entries = old_listing ? *old_listing : none;
  const Entries<Definition>& new_entries = new_listing ? *new_listing : none;
  for (const Offered<Definition>& item : old_entries.items)
    if (new_entries.find(key_of(item)) == nullptr) change.removed.push_back(item);
  for (const Offered<Definition>& item : new_entries.items) {
    const Offered<Definition>* earlier = old_entries.find(key_of(item));
    if (earlier == nullptr) {
      change.added.push_back(item);
    } else if (!same_definition<Definition>(*earlier, item)) {
      change.changed.push_back(item);
    }
  }
}

void add_newly_held(const SharedListing<Tool>& before, const SharedListing<Tool>& now, std::vector<HeldTool>& held) {
  if (!now || before == now) return;
  std::unordered_map<std::string_view, const Tool*> reported;
  if (before)
    for (const HeldTool& earlier : before->held) reported.emplace(earlier.tool.name, &earlier.tool);
  for (const HeldTool& each : now->held) {
    const auto found = reported.find(each.tool.name);
    if (found == reported.end() || !same_definition<Tool>(*found->second, each.tool)) held.push_back(each);
  }
}

}  // namespace

template <>
bool same_definition(const Tool& left, const Tool& right) {
  return to_json(left) == to_json(right) || Snapshot{.tools = {left}}.json() == Snapshot{.tools = {right}}.json();
}

Tool as_served(const Offered<Tool>& tool) {
  Tool served = static_cast<const Tool&>(tool);
  served.name = tool.original_name;
  return served;
}

SharedListing<Tool> make_tool_listing(const HubOptions& options, const HubServer& server, std::vector<Tool> tools,
                                      const std::vector<Tool>* accepted) {
  const auto listing = std::make_shared<Listing<Tool>>();
  std::vector<Tool> offered;
  offered.reserve(tools.size());
  for (Tool& tool : tools) {
    std::vector<Tool>& kind = offers_tool(options, server, tool) ? offered : listing->hidden;
    kind.push_back(std::move(tool));
  }
  listing->items = as_offered(server.name, std::move(offered));
  if (accepted != nullptr) hold_back_changed(*listing, *accepted, server.endpoint.secrets);
  index_by_key(*listing);
  return listing;
}

template <class Definition>
SharedListing<Definition> make_listing(const std::string& server, std::vector<Definition> definitions) {
  const auto listing = std::make_shared<Listing<Definition>>();
  listing->items = as_offered(server, std::move(definitions));
  index_by_key(*listing);
  return listing;
}
template SharedListing<Resource> make_listing(const std::string&, std::vector<Resource>);
template SharedListing<ResourceTemplate> make_listing(const std::string&, std::vector<ResourceTemplate>);
template SharedListing<Prompt> make_listing(const std::string&, std::vector<Prompt>);

std::vector<Tool> served_tools(const Listing<Tool>& listing) {
  std::vector<Tool> tools = listing.hidden;
  for (const Offered<Tool>& tool : listing.items) tools.push_back(as_served(tool));
  for (const HeldTool& held : listing.held) tools.push_back(as_served(held.tool));
  return tools;
}

void add_differences(const Listings& before, const Listings& now, HubChange& change) {
  compare_lists(before, now, change.tools);
  compare_lists(before, now, change.resources);
  compare_lists(before, now, change.templates);
  compare_lists(before, now, change.prompts);
  add_newly_held(std::get<SharedListing<Tool>>(before), std::get<SharedListing<Tool>>(now), change.held);
}

}  // namespace parley::internal
