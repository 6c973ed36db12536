#include "toolkit/contract/extension_lists.hpp"

#include <algorithm>
#include <set>

#include "client/base/text.hpp"
#include "parley/events.hpp"
#include "parley/skills.hpp"

namespace parley::internal::contract {
namespace {

/// The array in the order of a member, or of its strings themselves. Anything else stays as it is.
Json sorted_by_member(const Json& list, std::string_view key) {
  if (!list.is_array()) return list;
  std::vector<Json> items(list.begin(), list.end());
  std::ranges::stable_sort(items, {}, [key](const Json& item) { return item[key].string_or(item.string_or("")); });
  return Json::array(items);
}

/// Also sorts the member `inner` of each entry, whose order means nothing either.
Json in_stored_order(const Json& list, const ExtensionMethod& method, std::string_view inner) {
  Json entries = Json::array();
  for (Json entry : sorted_by_member(list, method.identity)) {
    if (entry.contains(inner)) entry.set(inner, sorted_by_member(entry[inner], "uri"));
    entries.push_back(std::move(entry));
  }
  return entries;
}

Json take_extension_list(const Extension& extension, const ExtensionMethod& method, const CallOptions& options) {
  if (!extension.permits(method)) return nullptr;
  Json named = Json::array();
  for (const Json& entry : extension.list(method, {}, options).get())
    if (entry[method.identity].is_string()) named.push_back(entry);
  return named;
}

}  // namespace

void take_extension_lists(const Client& client, const CallOptions& options, Snapshot& contract) {
  contract.skills = take_extension_list(Extension(client), skill_methods::list, options);
  contract.events = take_extension_list(Extension(client), event_methods::list, options);
}

void store_extension_lists(const Snapshot& contract, Json& file) {
  if (!contract.skills.is_null())
    file.set("skills", in_stored_order(contract.skills, skill_methods::list, "resources"));
  if (!contract.events.is_null()) file.set("events", in_stored_order(contract.events, event_methods::list, "delivery"));
}

Json read_extension_list(const Json& file, std::string_view name) {
  const Json& list = file[name];
  if (!list.is_null() && !list.is_array()) throw UsageError(concat("/", name, " must be an array"));
  const std::string_view key = name == "skills" ? skill_methods::list.identity : event_methods::list.identity;
  std::set<std::string_view> seen;
  for (const Json& entry : list) {
    if (!entry[key].is_string())
      throw UsageError(concat("/", name, "/", std::to_string(seen.size()), "/", key, " must be a string"));
    if (!seen.insert(entry[key].as_string()).second)
      throw UsageError(concat("/", name, " has ", in_quotes(entry[key].as_string()), " twice"));
  }
  return list;
}

}  // namespace parley::internal::contract
