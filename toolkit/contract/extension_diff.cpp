#include "toolkit/contract/extension_diff.hpp"

#include <map>

#include "client/base/text.hpp"
#include "toolkit/contract/schema_diff.hpp"

namespace parley::internal::contract {
namespace {

/// The items of two arrays side by side, by their "uri" or else by their own text. One that a side lacks is null.
std::map<std::string_view, std::pair<const Json*, const Json*>> side_by_side(const Json& before, const Json& after) {
  const auto name_of = [](const Json& item) { return item["uri"].string_or(item.string_or("")); };
  std::map<std::string_view, std::pair<const Json*, const Json*>> items;
  for (const Json& item : before) items[name_of(item)].first = &item;
  for (const Json& item : after) items[name_of(item)].second = &item;
  return items;
}

}  // namespace

void diff_skill(const std::string& path, const Json& before, const Json& after, std::vector<Change>& changes) {
  const auto review = [&](std::string message) { changes.push_back({Impact::review, path, std::move(message)}); };
  if (before["frontmatter"] != after["frontmatter"])
    changes.push_back(field_change(Impact::review, path, "frontmatter", before["frontmatter"], after["frontmatter"]));
  if (before["resources"].is_array() != after["resources"].is_array()) {
    review(after["resources"].is_array() ? "the skill now lists its files" : "the skill no longer lists its files");
    return;
  }
  for (const auto& [uri, sides] : side_by_side(before["resources"], after["resources"])) {
    const auto [was, is] = sides;
    if (was == nullptr) {
      review(concat("there is a new file ", in_quotes(uri)));
    } else if (is == nullptr) {
      review(concat("the file ", in_quotes(uri), " was removed"));
    } else if (*was != *is) {
      review(concat("the file ", in_quotes(uri), " has changed"));
    }
  }
}

void diff_event_type(const std::string& path, const Json& before, const Json& after, std::vector<Change>& changes) {
  const auto schema = [](const Json& given) { return given.is_null() ? Json() : given; };
  diff_schemas(schema(before["inputSchema"]), schema(after["inputSchema"]), Flow::input, path + ".input", changes);
  diff_schemas(schema(before["payloadSchema"]), schema(after["payloadSchema"]), Flow::output, path + ".payload",
               changes);
  for (const auto& [mode, sides] : side_by_side(before["delivery"], after["delivery"])) {
    if (sides.first == nullptr)
      changes.push_back({Impact::safe, path + ".delivery", in_quotes(mode) + " is now offered"});
    if (sides.second == nullptr)
      changes.push_back({Impact::breaking, path + ".delivery", in_quotes(mode) + " is no longer offered"});
  }
}

}  // namespace parley::internal::contract
