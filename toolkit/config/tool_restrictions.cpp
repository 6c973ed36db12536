// Which tools may be used.
#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "client/base/wildcard.hpp"
#include "toolkit/config/restrictions.hpp"
#include "toolkit/config/settings.hpp"

namespace parley {
namespace internal::config {
namespace {

std::vector<std::string> names_at(const Json& object, std::string_view path) {
  return list_setting(object, path).value_or(std::vector<std::string>());
}

/// Leaves out a rule about other servers' tools, so that editing one does not count as a change to this server.
void add_rule(ToolFilter& filter, std::string_view pattern, bool allow, std::string_view prefix = {}) {
  const std::string start = lower_case(pattern.substr(0, pattern.find_first_of("*?")));
  const std::string own_start = lower_case(prefix);
  const bool has_wildcard = start.size() < pattern.size();
  if (start.starts_with(own_start) || (has_wildcard && own_start.starts_with(start)))
    filter.rules.push_back({std::string(pattern), allow, std::string(prefix)});
}

void keep_only(ToolFilter& filter, std::vector<std::string> names) {
  if (std::ranges::count(names, "*") != 0) return;
  // Gemini CLI takes "name(arguments)" for the name.
  for (std::string& name : names) name = name.substr(0, name.find('('));
  std::ranges::sort(names);
  if (filter.only)
    std::erase_if(names, [&](const std::string& name) { return !std::ranges::binary_search(*filter.only, name); });
  filter.only = std::move(names);
}

/// Whether to allow, given one of opencode's or Zed's actions. Asking a person is left to the application.
bool action_allows(const Json& action) {
  if (action.is_bool()) return action.as_bool();
  const std::string word = plain_word(action.string_or({}));
  if (word == "allow" || word == "ask" || word == "confirm") return true;
  if (word == "deny") return false;
  throw UsageError(R"(a tool's permission must be "allow", "ask" or "deny")");
}

/// "tools", "permission" and "permissions", in each of which the last rule that matches decides.
void add_opencode_rules(ToolFilter& filter, std::string_view server, const Json& root) {
  const std::string prefix = name_for_model(server) + "_";
  for (const auto& [pattern, allowed] : map_setting(root, {"tools"}).members())
    add_rule(filter, pattern, action_allows(allowed), prefix);
  const Json permission = setting(root, {"permission"});
  if (permission.is_string()) add_rule(filter, "*", action_allows(permission));
  for (const auto& [pattern, action] : permission.members()) {
    // The keys of an object match a tool's input, which for an MCP tool is always "*".
    const Json& decisive = action.is_object() ? action["*"] : action;
    if (!decisive.is_null()) add_rule(filter, pattern, action_allows(decisive), prefix);
  }
  for (const Json& rule : setting(root, {"permissions"}))
    if (rule["resource"].string_or("*") == "*")
      add_rule(filter, text_setting(rule, {"action"}), action_allows(rule["effect"]), prefix);
}

/// The profile that Zed's agent starts with, and then its permissions.
void add_zed_rules(ToolFilter& filter, std::string_view server, const Json& root) {
  const Json agent = setting(root, {"agent", "assistant"});
  const std::string_view profile_name = agent["default_profile"].string_or("write");
  if (const Json& profile = agent["profiles"][profile_name]; profile.is_object()) {
    if (!flag_setting(profile, "enable_all_context_servers").value_or(profile_name == "write"))
      add_rule(filter, "*", false);
    for (const auto& [tool, allowed] : profile["context_servers"][server]["tools"].members())
      add_rule(filter, tool, action_allows(allowed));
  }
  const Json& permissions = agent["tool_permissions"];
  const std::string prefix = concat("mcp:", server, ":");
  std::vector<std::string> exceptions;
  for (const auto& [tool, rules] : permissions["tools"].members()) {
    if (!tool.starts_with(prefix) || rules["default"].is_null()) continue;
    if (action_allows(rules["default"])) {
      exceptions.emplace_back(tool.substr(prefix.size()));
    } else {
      add_rule(filter, tool.substr(prefix.size()), false);
    }
  }
  if (permissions["default"] == "deny") keep_only(filter, exceptions);
}

/// Claude Code's "permissions.deny", where "mcp__github" stands for all of that server's tools.
void add_claude_rules(ToolFilter& filter, std::string_view server, const Json& settings, const Document& document) {
  const std::string_view plugin = document.plugin_manifest["name"].string_or({});
  std::vector<std::string> names{name_for_model(concat("mcp__", server))};
  if (!plugin.empty()) names.push_back(name_for_model(concat("mcp__plugin_", plugin, "_", server)));
  for (const std::string& rule : names_at(settings, "permissions.deny")) {
    const std::string pattern = rule.substr(0, rule.find('('));
    for (const std::string& name : names)
      add_rule(filter, equal_ignoring_case(pattern, name) ? "*" : pattern, false, name + "__");
  }
}

/// Gemini CLI's list for all servers, in which a tool may have its server's name before it.
void add_gemini_rules(ToolFilter& filter, std::string_view server, const Json& root) {
  for (const std::string_view path : {"tools.exclude", "excludeTools"})
    for (const std::string& pattern : names_at(root, path))
      for (const std::string& prefix : {std::string(), concat(server, "__"), concat("mcp_", server, "_")})
        add_rule(filter, pattern, false, prefix);
}

void add_entry_rules(ToolFilter& filter, const Json& entry) {
  for (const std::string_view key : {"includeTools", "enabledTools", "allowedTools"})
    if (const auto names = list_setting(entry, key)) keep_only(filter, *names);
  for (const std::string_view key : {"excludeTools", "disabledTools", "disallowedTools", "deniedTools", "blockedTools"})
    for (const std::string& pattern : names_at(entry, key)) add_rule(filter, pattern, false);
  // To Copilot this is the list of allowed tools, and to Codex it holds each tool's settings.
  const Json tools = setting(entry, {"tools"});
  if (tools.is_string()) throw_wrong_kind(R"("tools")", "an array", tools);
  if (tools.is_array() && !tools[0].is_object()) keep_only(filter, names_at(entry, "tools"));
  for (const auto& [tool, settings] : tools.members())
    if (settings == Json(false) || flag_setting(settings, "enabled") == false) add_rule(filter, tool, false);
}

bool rule_applies(const ToolFilter::Rule& rule, std::string_view tool) {
  const auto matches = [&](const std::string& name) {
    // A slip in letter case must not let through what was meant to be denied.
    return rule.allow ? matches_pattern(rule.pattern, name)
                      : matches_pattern(lower_case(rule.pattern), lower_case(name));
  };
  return matches(concat(rule.prefix, tool)) || (!rule.prefix.empty() && matches(rule.prefix + name_for_model(tool)));
}

}  // namespace

ToolFilter read_tool_filter(std::string_view name, const Json& entry, const Document& document) {
  ToolFilter filter;
  // Only these two can allow again what an earlier rule denied, so they come first.
  if (document.host->id == ConfigHost::opencode) add_opencode_rules(filter, name, document.root);
  if (document.host->id == ConfigHost::zed) add_zed_rules(filter, name, document.root);
  for (const Json& settings : document.settings) add_claude_rules(filter, name, settings, document);
  add_gemini_rules(filter, name, document.root);
  add_entry_rules(filter, entry);
  return filter;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  return matches_wildcard(pattern, text, QuestionMark::any_character);
}

std::string name_for_model(std::string_view name) {
  const auto is_replaced = [](char character) {
    const char lower = lower_ascii(character);
    return (lower < 'a' || lower > 'z') && (lower < '0' || lower > '9') && lower != '-';
  };
  std::string replaced(name);
  std::ranges::replace_if(replaced, is_replaced, '_');
  return replaced;
}

}  // namespace internal::config

bool ToolFilter::allows(std::string_view tool) const {
  if (only && std::ranges::find(*only, tool) == only->end()) return false;
  const auto applies = [&](const Rule& rule) { return internal::config::rule_applies(rule, tool); };
  const auto decisive = std::find_if(rules.rbegin(), rules.rend(), applies);
  return decisive == rules.rend() || decisive->allow;
}

}  // namespace parley
