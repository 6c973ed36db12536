// Finds a file's host, its workspace and its entries.
#include "toolkit/config/document.hpp"

#include <algorithm>

#include "client/base/host_variable.hpp"
#include "client/base/text.hpp"
#include "parley/files.hpp"
#include "parley/paths.hpp"
#include "toolkit/config/settings.hpp"
#include "toolkit/config/toml.hpp"

namespace parley::internal::config {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const fs::path& path) {
  std::error_code error;
  const fs::path full = fs::absolute(path, error).lexically_normal();
  if (error) throw UsageError(concat("cannot locate ", in_quotes(path_to_utf8(path)), ": ", error.message()));
  return full.has_filename() ? full : full.parent_path();
}

/// The home folder and those above it hold far more than any project.
bool holds_home(const fs::path& folder, const ConfigOptions& options) {
  if (!folder.has_relative_path()) return true;
  for (const auto& home : {home_folder(options), home_folder({})}) {
    std::error_code missing;
    for (fs::path above = path_from_utf8(home.value_or("")); above.has_relative_path(); above = above.parent_path())
      if (above == folder || fs::equivalent(above, folder, missing)) return true;
  }
  return false;
}

/// Whether a folder is where applications keep a user's settings, such as `~/.config/zed` or `~/Library/...`.
bool is_settings_folder(const fs::path& folder, const ConfigOptions& options) {
  for (fs::path below = folder; below.has_relative_path(); below = below.parent_path()) {
    if (!holds_home(below.parent_path(), options)) continue;
    const std::string name = path_to_utf8(below.filename());
    return name.starts_with('.') || name == "Library" || name == "AppData" || below == "/etc";
  }
  return false;
}

/// The project that a file belongs to. Empty if it is user-wide.
fs::path owning_project(const fs::path& folder, const Location& location, const ConfigOptions& options) {
  if (location.host == ConfigHost::generic)
    return holds_home(folder, options) || is_settings_folder(folder, options) ? fs::path() : folder;
  const fs::path& project = location.project;
  if (holds_home(project, options)) return {};
  // Such as `~/.config/opencode/opencode.json` and `~/.claude/.mcp.json`. A checkout may lie deeper in those.
  const fs::path parent = project.parent_path();
  const bool is_hosts_own = parent.filename() == ".config" || holds_home(parent, options);
  return is_hosts_own && is_settings_folder(project, options) ? fs::path() : project;
}

Workspace find_workspace(const Document& document, const Location& location, const ConfigOptions& options) {
  if (!options.workspace_folder.empty()) return {full_path(path_from_utf8(options.workspace_folder)), true};
  if (document.folder.empty()) return {};
  const fs::path project = owning_project(document.folder, location, options);
  if (!project.empty() && document.plugin_folder.empty()) return {project, !location.project.empty()};
  const fs::path working = full_path(".");
  return holds_home(working, options) ? Workspace() : Workspace{working};
}

/// A key given twice is refused, since the value that would be lost may be a restriction.
Json parse_json_settings(std::string_view text) { return Json::parse(text, {.relaxed = true, .unique_keys = true}); }

/// A file that the named one leads to. Null if there is none.
Json read_related_file(const fs::path& file) {
  std::error_code unreadable;
  if (!fs::exists(file, unreadable) && !unreadable) return nullptr;
  const std::string text = read_config_file(file);
  try {
    return parse_json_settings(text);
  } catch (const ParseError& fault) {
    throw UsageError(concat("in ", Json(path_to_utf8(file)).dump(), ": ", fault.what()));
  }
}

bool looks_like_entry(const Json& value) {
  return std::ranges::any_of(value.members(), [](const Json::Member& member) {
    const std::string key = plain_word(member.key);
    if (key == "command") return member.value.is_string() || member.value.is_array();
    return (key == "url" || key == "serverurl" || key == "httpurl") && member.value.is_string();
  });
}

/// A map with no key above it. Its other members, such as "$schema" and "inputs", are not servers.
Json bare_entries(const Json& map) {
  if (!std::ranges::any_of(map.members(), looks_like_entry, &Json::Member::value)) return nullptr;
  Json entries;
  for (const auto& [name, entry] : map.members())
    if (entry.is_object() && (name != "timeout" || looks_like_entry(entry))) entries.set(name, entry);
  return entries;
}

void add_list(Document& document, const Json& list) {
  if (!list.is_object() && list != Json::array()) throw_wrong_kind("the servers", "an object keyed by name", list);
  for (const auto& [name, entry] : list.members()) {
    // JSON's stand-in for a comment.
    if (entry.is_string() && name.find_first_of("/_#$") == 0) continue;
    if (document.entries.contains(name) && document.entries[name] != entry) document.repeated.emplace(name);
    document.entries.set(name, entry);
  }
}

/// Returns whether the object has a list of servers.
bool add_entries(Document& document, const Json& root) {
  bool found = false;
  // The first is also Codex's "mcp_servers".
  for (const std::string_view path : {"mcpServers", "servers", "mcp.servers", "context_servers"}) {
    const Json list = nested_setting(root, path);
    if (list.is_null()) continue;
    add_list(document, list);
    found = true;
  }
  Json bare = bare_entries(setting(root, {"mcp"}));
  if (!bare.is_null()) bare.erase("servers");
  if (bare.is_null() && !found) bare = bare_entries(root);
  if (!bare.is_null()) add_list(document, bare);
  return found || !bare.is_null();
}

Json without_entries(const Json& map, const Json& entries) {
  Json rest;
  for (const auto& [key, value] : map.members())
    if (!entries.contains(key) || !looks_like_entry(value)) rest.set(key, value);
  return rest;
}

/// A plugin's servers are in its `.mcp.json`, and in the maps and files that its manifest gives as "mcpServers".
void add_plugin_entries(Document& document) {
  add_entries(document, read_related_file(document.plugin_folder / ".mcp.json"));
  const Json given = setting(document.root, {"mcpServers"});
  if (given.is_null()) return;
  for (const Json& source : given.is_array() ? given : Json::array({given})) {
    if (!source.is_string()) {
      add_list(document, source);
    } else if (!add_entries(document, read_related_file(document.plugin_folder / path_from_utf8(source.as_string())))) {
      throw UsageError(concat(R"(its "mcpServers" names )", in_quotes(source.as_string()), ", which lists no servers"));
    }
  }
}

/// Claude Code keeps a project's own servers in the user's file, where they replace those of the same name.
bool add_project_section(Document& document) {
  const Json projects = document.root["projects"];
  // As paths, because on Windows a folder is written with either kind of slash.
  for (const auto& [folder, project] : projects.members()) {
    if (path_from_utf8(folder) != document.workspace.folder) continue;
    document.settings.push_back(project);
    for (const auto& [name, entry] : map_setting(project, {"mcpServers"}).members()) document.entries.set(name, entry);
  }
  return projects.is_object();
}

void add_claude_settings(Document& document) {
  for (const fs::path& folder : {document.workspace.folder, document.folder}) {
    if (folder.empty()) continue;
    for (const char* name : {"settings.json", "settings.local.json"})
      document.settings.push_back(read_related_file(folder / ".claude" / name));
    if (document.workspace.folder == document.folder) break;
  }
}

}  // namespace

std::string read_config_file(const fs::path& file) {
  // Claude Code's file also holds history, and grows to tens of megabytes.
  constexpr std::size_t max_mib = 64;
  return read_whole_file(path_to_utf8(file), max_mib);
}

std::optional<std::string> environment_variable(const ConfigOptions& options, const std::string& name) {
  return options.environment ? options.environment(name) : host_variable(name);
}

std::optional<std::string> home_folder(const ConfigOptions& options) {
  const std::optional<std::string> home = environment_variable(options, "HOME");
  return home ? home : environment_variable(options, "USERPROFILE");
}

Document read_document(std::string_view text, const fs::path& file, const ConfigOptions& options) {
  Document document;
  Location location;
  if (!file.empty()) {
    document.folder = full_path(file).parent_path();
    location = locate_file(full_path(file));
  }
  ConfigHost host = options.host.value_or(location.host);
  const bool is_toml = host == ConfigHost::codex && file.extension() != ".json";
  document.root = is_toml ? parse_toml(text) : parse_json_settings(text);
  if (!document.root.is_object()) throw_wrong_kind("a config file", "an object", document.root);

  const bool is_manifest = host == ConfigHost::claude_code && document.folder.filename() == ".claude-plugin";
  if (host == ConfigHost::claude_code && !file.empty()) {
    const fs::path folder = is_manifest ? document.folder.parent_path() : document.folder;
    document.plugin_manifest = read_related_file(folder / ".claude-plugin" / "plugin.json");
    if (!document.plugin_manifest.is_null()) document.plugin_folder = folder;
  }
  document.workspace = find_workspace(document, location, options);

  if (is_manifest) add_plugin_entries(document);
  const bool has_list = is_manifest || add_entries(document, document.root);
  const bool has_projects = add_project_section(document);
  document.host_is_guessed = !options.host && host == ConfigHost::generic;
  document.root = without_entries(document.root, document.entries);
  if (document.root["mcp"].is_object())
    document.root.set("mcp", without_entries(document.root["mcp"], document.entries));
  document.settings.push_back(document.root);
  if (document.host_is_guessed) host = host_by_keys(document.root, document.entries);
  // A host's settings need not have any servers, but any other such file was probably named by mistake.
  if (!has_list && !has_projects && !document.root.empty() && host == ConfigHost::generic)
    throw UsageError(R"(it lists no servers: expected "mcpServers", "servers", "mcp" or entries keyed by name)");
  if (host == ConfigHost::claude_code) add_claude_settings(document);
  document.host = &host_rules(host);
  return document;
}

}  // namespace parley::internal::config
