// What one server offers through a hub.
#pragma once

#include <memory>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "parley/hub.hpp"
#include "toolkit/hub/search.hpp"

namespace parley::internal {

/// What tells an entry from the others of its list.
inline const std::string& key_of(const Tool& tool) { return tool.name; }
inline const std::string& key_of(const Prompt& prompt) { return prompt.name; }
inline const std::string& key_of(const Resource& resource) { return resource.uri; }
inline const std::string& key_of(const ResourceTemplate& pattern) { return pattern.uri_template; }

template <class Definition>
bool same_definition(const Definition& left, const Definition& right) {
  return to_json(left) == to_json(right);
}
/// As a snapshot sees tools: the order within `required`, `enum` and `type` does not count.
template <>
bool same_definition(const Tool& left, const Tool& right);

/// A tool as its server defines it.
Tool as_served(const Offered<Tool>& tool);

template <class Definition>
struct Entries {
  std::vector<Offered<Definition>> items;
  std::unordered_map<std::string_view, const Offered<Definition>*> by_key;

  [[nodiscard]] const Offered<Definition>* find(std::string_view key) const {
    const auto found = by_key.find(key);
    return found == by_key.end() ? nullptr : found->second;
  }
};

/// One list of one server. It never changes once it is published.
template <class Definition>
struct Listing : Entries<Definition> {};

template <>
struct Listing<Tool> : Entries<Tool> {
  std::vector<HeldTool> held;
  std::vector<Tool> hidden;  ///< By a rule, or by their own wish.
  ToolIndex index{items};
};

template <class Definition>
using SharedListing = std::shared_ptr<const Listing<Definition>>;
/// Each is null until it is known.
using Listings =
    std::tuple<SharedListing<Tool>, SharedListing<Resource>, SharedListing<ResourceTemplate>, SharedListing<Prompt>>;

/// Tools that the hub offers get its names. With `accepted`, any that is not among those is held back.
SharedListing<Tool> make_tool_listing(const HubOptions& options, const HubServer& server, std::vector<Tool> tools,
                                      const std::vector<Tool>* accepted);
/// The same for the other kinds, of which all are offered.
template <class Definition>
SharedListing<Definition> make_listing(const std::string& server, std::vector<Definition> definitions);

/// Every tool behind a listing, as its server defines it.
std::vector<Tool> served_tools(const Listing<Tool>& listing);

/// Adds to `change` what differs between one server's lists at two moments.
void add_differences(const Listings& before, const Listings& now, HubChange& change);

}  // namespace parley::internal
