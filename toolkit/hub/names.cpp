#include "toolkit/hub/names.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_set>

#include "client/base/text.hpp"
#include "client/base/wildcard.hpp"
#include "parley/model_apis.hpp"

namespace parley::internal {
namespace {

constexpr std::size_t max_hub_name = 64;
constexpr std::size_t max_label = 32;
constexpr std::size_t name_hash_digits = 8;

/// What can be kept of a name, then a hash of all of it (FNV-1a). Stored conversations hold these: never change them.
std::string shortened_name(std::string_view name, std::size_t length, std::uint32_t attempt = 0) {
  std::string kept;
  std::uint32_t hash = 2166136261U + attempt;
  for (const char c : name) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    if (c != '_' && is_model_tool_name({&c, 1})) {
      kept += c;
    } else if (!kept.empty() && kept.back() != '_') {
      kept += '_';
    }
  }
  kept.resize(std::min(kept.size(), length - name_hash_digits - 1));
  if (!kept.empty() && kept.back() != '_') kept += '_';
  for (std::size_t digit = 0; digit < name_hash_digits; ++digit, hash <<= 4) kept += "0123456789abcdef"[hash >> 28];
  return kept;
}

// https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx#visibility
bool is_visible_to_model(const Tool& tool) {
  const Json& visibility = tool.meta["ui"]["visibility"];
  const auto is_model = [](const Json& who) { return who == "model"; };
  return visibility.is_null() || is_model(visibility) || std::ranges::any_of(visibility, is_model);
}

}  // namespace

std::string server_label(std::string_view server) {
  const bool plain = is_model_tool_name(server) && server.size() <= max_label && !server.ends_with('_') &&
                     server.find(label_separator) == std::string_view::npos;
  return plain ? std::string(server) : shortened_name(server, max_label);
}

std::vector<std::string> hub_names(std::string_view label, const std::vector<std::string_view>& names) {
  const std::string prefix = concat(label, label_separator);
  std::vector<std::string> given(names.size());
  std::unordered_set<std::string_view> taken;
  std::vector<std::pair<std::string_view, std::size_t>> awkward;
  for (std::size_t index = 0; index < names.size(); ++index) {
    given[index] = concat(prefix, names[index]);
    if (is_model_tool_name(given[index])) {
      taken.insert(given[index]);
    } else {
      awkward.emplace_back(names[index], index);
    }
  }
  // Sorted, so that even a clash of hashes ends the same way in whatever order the server lists its tools. Attempts
  // are counted across names, so that a long run of clashes stays linear.
  std::ranges::sort(awkward);
  std::uint32_t clashes = 0;
  for (const auto& [name, index] : awkward) {
    given[index] = prefix + shortened_name(name, max_hub_name - prefix.size());
    while (!taken.insert(given[index]).second)
      given[index] = prefix + shortened_name(name, max_hub_name - prefix.size(), ++clashes);
  }
  return given;
}

bool offers_tool(const HubOptions& options, const HubServer& server, const Tool& tool) {
  if (!is_visible_to_model(tool)) return false;
  if (server.endpoint.allows_tool && !server.endpoint.allows_tool(tool.name)) return false;
  const auto selects = [&](const ToolRule& rule) {
    return matches_wildcard(rule.server, server.name) && matches_wildcard(rule.tool, tool.name);
  };
  return (options.allow.empty() || std::ranges::any_of(options.allow, selects)) &&
         std::ranges::none_of(options.deny, selects);
}

bool offers_server(const HubOptions& options, std::string_view server) {
  const auto names_it = [&](const ToolRule& rule) { return matches_wildcard(rule.server, server); };
  return (options.allow.empty() || std::ranges::any_of(options.allow, names_it)) &&
         std::ranges::none_of(options.deny, [&](const ToolRule& rule) { return rule.tool == "*" && names_it(rule); });
}

}  // namespace parley::internal
