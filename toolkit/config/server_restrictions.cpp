// Which servers may run.
#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "toolkit/config/restrictions.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

bool is_switched_off_by(const Json& settings, std::string_view name) {
  // Gemini CLI's, VS Code's and Zed's switches for all servers.
  if (flag_setting(settings, "admin.mcp.enabled") == false || flag_setting(settings, "chat.mcp.enabled") == false ||
      nested_setting(settings, "chat.mcp.access") == "none" || flag_setting(settings, "disable_ai") == true)
    return true;
  const auto is_this = [&](const std::string& listed) { return equal_ignoring_case(listed, name); };
  // Gemini CLI's, now and formerly, and Claude Code's.
  for (const std::string_view path :
       {"mcp.excluded", "excludeMCPServers", "disabledMcpServers", "disabledMcpjsonServers"})
    if (const auto names = list_setting(settings, path); names && std::ranges::any_of(*names, is_this)) return true;
  // To Gemini CLI, an empty list allows all.
  for (const std::string_view path : {"mcp.allowed", "allowMCPServers"})
    if (const auto names = list_setting(settings, path); names && !names->empty())
      if (std::ranges::count(*names, name) == 0) return true;
  return false;
}

/// One item of "allowedMcpServers" or "deniedMcpServers": https://code.claude.com/docs/en/managed-mcp
bool describes_server(const Json& item, const ServerConfig& server) {
  if (item["serverName"].is_string()) return equal_ignoring_case(item["serverName"].as_string(), server.name);
  if (item["serverUrl"].is_string())
    return !server.url.empty() && matches_pattern(lower_case(item["serverUrl"].as_string()), lower_case(server.url));
  if (!item["serverCommand"].is_array())
    throw UsageError(R"(each allowed or denied server needs a "serverName", "serverUrl" or "serverCommand")");
  Json words = Json::array({server.command});
  for (const std::string& argument : server.arguments) words.push_back(argument);
  return item["serverCommand"] == words;
}

bool is_forbidden_by(const Json& settings, const ServerConfig& server) {
  const Json denied = setting(settings, {"deniedMcpServers"});
  const Json allowed = setting(settings, {"allowedMcpServers"});
  for (const Json& list : {denied, allowed})
    if (!list.is_null() && !list.is_array()) throw_wrong_kind("the allowed or denied servers", "an array", list);
  if (std::ranges::any_of(denied, [&](const Json& item) { return describes_server(item, server); })) return true;
  if (allowed.is_null()) return false;
  // Anyone can choose a name, so it is not enough once the list has commands or URLs.
  const std::string_view exact_key = server.url.empty() ? "serverCommand" : "serverUrl";
  const bool needs_exact = std::ranges::any_of(allowed, [&](const Json& item) { return item.contains(exact_key); });
  return std::ranges::none_of(allowed, [&](const Json& item) {
    return describes_server(item, server) && (!needs_exact || item.contains(exact_key));
  });
}

bool asks_for_sandbox(const Json& value) {
  return !value.is_null() && value != Json(false) && value != "" && value["enabled"] != Json(false);
}

[[noreturn]] void throw_no_sandbox(std::string_view key) {
  throw UsageError(concat(in_quotes(key), R"( asks for a sandbox, which Parley cannot provide: have "command" start )",
                          "the server in one, such as with docker or bwrap, and remove ", in_quotes(key)));
}

}  // namespace

bool is_switched_off(std::string_view name, const Json& entry, const Document& document) {
  if (flag_setting(entry, "disabled") == true || flag_setting(entry, "enabled") == false) return true;
  return std::ranges::any_of(document.settings, [&](const Json& each) { return is_switched_off_by(each, name); });
}

bool is_forbidden(const ServerConfig& server, const Document& document) {
  return std::ranges::any_of(document.settings, [&](const Json& each) { return is_forbidden_by(each, server); });
}

void refuse_sandbox(const Json& entry, const Document& document) {
  const std::optional<bool> enabled = flag_setting(entry, "sandboxEnabled");
  if (enabled == true) throw_no_sandbox("sandboxEnabled");
  if (!enabled.has_value() && asks_for_sandbox(setting(entry, {"sandbox"}))) throw_no_sandbox("sandbox");
  for (const std::string_view path : document.host->sandbox_keys)
    if (!path.empty() && asks_for_sandbox(nested_setting(document.root, path))) throw_no_sandbox(path);
  for (const std::string_view key : {"experimental_environment", "environment_id"}) {
    if (const std::string place = text_setting(entry, {key}); !place.empty() && place != "local")
      throw UsageError(concat(in_quotes(key), " runs it on another machine: remove that to run it on this one"));
  }
}

}  // namespace parley::internal::config
