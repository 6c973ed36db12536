#include "toolkit/config/hosts.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/paths.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

constexpr Duration one_millisecond{1};
constexpr Duration one_second{1000};

constexpr std::array known_hosts{
    // Some hosts count "timeout" in seconds and some in milliseconds, so in an unknown host's file it has no effect.
    Host{.id = ConfigHost::generic, .name = "this host", .variables = {.dollar_braces = true, .env_braces = true}},
    // https://code.claude.com/docs/en/mcp
    Host{.id = ConfigHost::claude_code,
         .name = "Claude Code",
         .project_files = {".mcp.json"},
         .user_files = {".claude.json", ".claude-plugin/plugin.json", "managed-mcp.json"},
         .root_keys = {"projects"},
         .variables = {.dollar_braces = true},
         .timeout = {.unit = one_millisecond, .minimum = one_second},
         .callback_origin = "http://localhost"},
    // Roo Code is a fork of Cline, and keeps its format.
    Host{.id = ConfigHost::cline,
         .name = "Cline",
         .folders = {".roo"},
         .user_files = {"cline_mcp_settings.json"},
         .variables = {.dollar_braces = true},
         .timeout = {.unit = one_second}},
    // codex-rs/config/src/mcp_types.rs in github.com/openai/codex
    Host{.id = ConfigHost::codex, .name = "Codex", .folders = {".codex"}},
    Host{.id = ConfigHost::cursor, .name = "Cursor", .folders = {".cursor"}, .variables = {.dollar_braces = true}},
    // docs/tools/mcp-server.md in github.com/google-gemini/gemini-cli
    Host{.id = ConfigHost::gemini,
         .name = "Gemini CLI",
         .folders = {".gemini"},
         .user_files = {"gemini-extension.json"},
         .root_keys = {"mcp.allowed", "mcp.excluded", "tools.sandbox"},
         .entry_keys = {"httpUrl", "trust", "includeTools", "excludeTools"},
         .variables = {.dollar_braces = true, .dollar = true},
         .timeout = {.unit = one_millisecond, .covers_connecting = true},
         .callback_origin = "http://localhost",
         .callback_path = "/oauth/callback",
         .sandbox_keys = {"tools.sandbox", "sandbox"}},
    // packages/opencode/src/config in github.com/anomalyco/opencode
    Host{.id = ConfigHost::opencode,
         .name = "opencode",
         .folders = {".opencode"},
         .project_files = {"opencode.json", "opencode.jsonc"},
         .variables = {.env_braces = true, .file_braces = true},
         .timeout = {.unit = one_millisecond,
                     .covers_connecting = true,
                     .reset_by_progress = true,
                     .default_key = "experimental.mcp_timeout"},
         .callback_path = "/mcp/oauth/callback"},
    Host{.id = ConfigHost::vscode,
         .name = "VS Code",
         .folders = {".vscode"},
         .user_files = {"user/mcp.json", "user/settings.json"},
         .variables = {.dollar_braces = true}},
    // ContextServerSettingsContent in github.com/zed-industries/zed
    Host{.id = ConfigHost::zed,
         .name = "Zed",
         .folders = {".zed"},
         .user_files = {"zed/settings.json"},
         .root_keys = {"context_servers"},
         .timeout = {.unit = one_second, .default_key = "context_server_timeout"}},
};

/// The table's lists are padded with empty names.
template <class Names, class Test>
bool any_name(const Names& names, const Test& test) {
  return std::ranges::any_of(names, [&](std::string_view name) { return !name.empty() && test(name); });
}

/// opencode has no key of its own, but only it keeps local and remote servers under "mcp".
bool is_opencode_file(const Json& root, const Json& entries) {
  if (root["$schema"].string_or({}).find("opencode.ai") != std::string_view::npos) return true;
  return root.contains("mcp") && std::ranges::any_of(entries.members(), [](const Json::Member& entry) {
           return entry.value["type"] == "local" || entry.value["type"] == "remote";
         });
}

}  // namespace

const Host& host_rules(ConfigHost id) {
  const auto* found = std::ranges::find(known_hosts, id, &Host::id);
  return found != known_hosts.end() ? *found : known_hosts.front();
}

Location locate_file(const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path();
  const std::string folder_name = lower_case(path_to_utf8(folder.filename()));
  const std::string tail = lower_case(concat("/", folder_name, "/", path_to_utf8(file.filename())));
  const auto is_folder = [&](std::string_view name) { return name == folder_name; };
  const auto ends_path = [&](std::string_view name) { return tail.ends_with(concat("/", name)); };
  for (const Host& host : known_hosts)
    if (any_name(host.folders, is_folder)) return {host.id, folder.parent_path()};
  for (const Host& host : known_hosts) {
    if (any_name(host.project_files, ends_path)) return {host.id, folder};
    if (any_name(host.user_files, ends_path)) return {host.id};
  }
  return {tail.ends_with(".toml") ? ConfigHost::codex : ConfigHost::generic};
}

ConfigHost host_by_keys(const Json& root, const Json& entries) {
  if (is_opencode_file(root, entries)) return ConfigHost::opencode;
  const auto in_root = [&](std::string_view path) { return !nested_setting(root, path).is_null(); };
  const auto in_an_entry = [&](std::string_view key) {
    return std::ranges::any_of(entries.members(), [&](const Json::Member& entry) { return entry.value.contains(key); });
  };
  for (const Host& host : known_hosts)
    if (any_name(host.root_keys, in_root) || any_name(host.entry_keys, in_an_entry)) return host.id;
  return ConfigHost::generic;
}

}  // namespace parley::internal::config
