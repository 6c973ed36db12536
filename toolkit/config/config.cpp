// Finds the servers in a file.
#include <algorithm>

#include "client/base/text.hpp"
#include "toolkit/config/reading.hpp"

namespace parley {
namespace internal::config {
namespace {

/// What `${workspaceFolder}` means, and whether programs start there.
struct Workspace {
  std::filesystem::path folder;
  bool is_project = false;
};

std::filesystem::path full_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path full = std::filesystem::absolute(path, error).lexically_normal();
  if (error) throw UsageError(concat("cannot locate ", in_quotes(path_to_utf8(path)), ": ", error.message()));
  return full.has_filename() ? full : full.parent_path();
}

Workspace workspace_of(const std::filesystem::path& file, const ConfigOptions& options) {
  if (!options.workspace_folder.empty()) return {full_path(path_from_utf8(options.workspace_folder)), true};
  if (file.empty()) return {};
  const std::filesystem::path folder = full_path(file).parent_path();
  if (folder.filename() == ".vscode" || folder.filename() == ".cursor") return {folder.parent_path(), true};
  return {folder, file.filename() == ".mcp.json"};
}

/// A map with no key above it. Its other members, such as "$schema" and "inputs", are not servers.
Json bare_entries(const Json& map) {
  if (!std::ranges::any_of(map.members(), looks_like_entry, &Json::Member::value)) return nullptr;
  Json entries;
  for (const auto& [name, entry] : map.members())
    if (entry.is_object()) entries.set(name, entry);
  return entries;
}

/// Every entry by name. The first list that has a name decides.
Json find_entries(const Json& root, const Workspace& workspace) {
  if (!root.is_object()) throw_wrong_kind("a config file", "an object", root);
  const Json mcp = setting(root, {"mcp"});
  // Claude Code keeps each project's own servers in the user's file.
  const Json& project = root["projects"][path_to_utf8(workspace.folder)];
  std::optional<Json> entries;
  for (const Json& list : {setting(project, {"mcpServers"}), setting(root, {"mcpServers"}), setting(root, {"servers"}),
                           setting(root, {"mcp.servers"}), setting(mcp, {"servers"})}) {
    if (list.is_null()) continue;
    if (!list.is_object() && list != Json::array()) throw_wrong_kind("the servers", "an object keyed by name", list);
    if (!entries) entries.emplace();
    for (const auto& [name, entry] : list.members())
      if (!entries->contains(name)) entries->set(name, entry);
  }
  if (entries || root.empty()) return entries.value_or(Json());
  for (const Json& bare : {bare_entries(root), bare_entries(mcp)})
    if (!bare.is_null()) return bare;
  throw UsageError(R"(it lists no servers: expected "mcpServers", "servers", "mcp.servers", or entries keyed by name)");
}

[[noreturn]] void throw_no_such_server(std::string_view name, const Json& entries) {
  std::vector<std::string> names;
  for (const auto& member : entries.members()) names.push_back(in_quotes(member.key));
  throw UsageError(
      concat("there is no server ", in_quotes(name), "; the config has ", names.empty() ? "none" : join(names)));
}

Config read_config(std::string_view text, const Workspace& workspace, const ConfigOptions& options) {
  const Json root = Json::parse(text, {.relaxed = true});
  const Json entries = find_entries(root, workspace);
  for (const std::string& name : options.only)
    if (!entries.contains(name)) throw_no_such_server(name, entries);
  const Json inputs = setting(root, {"inputs", "mcp.inputs"});
  Variables variables(options, workspace.folder, inputs.is_null() ? setting(root, {"mcp"})["inputs"] : inputs);
  Config config;
  for (const auto& [name, entry] : entries.members()) {
    if (!options.only.empty() && std::ranges::count(options.only, name) == 0) continue;
    // JSON's stand-in for a comment.
    if (entry.is_string() && name.find_first_of("/_#$") == 0) continue;
    ServerConfig& server = config.servers.emplace_back(read_entry(name, entry, variables, options));
    if (workspace.is_project && !server.command.empty() && server.spawn.cwd.empty())
      server.spawn.cwd = path_to_utf8(workspace.folder);
  }
  return config;
}

}  // namespace
}  // namespace internal::config

ServerConfig Config::server(std::string_view name) const {
  Json names;
  for (const ServerConfig& each : servers) {
    if (each.name == name) return each;
    names.set(each.name, nullptr);
  }
  internal::config::throw_no_such_server(name, names);
}

Config parse_config(std::string_view text, const ConfigOptions& options) {
  return internal::config::read_config(text, internal::config::workspace_of({}, options), options);
}

Config load_config(const std::string& path, const ConfigOptions& options) {
  const std::filesystem::path file = internal::config::path_from_utf8(path);
  const std::string text = internal::config::read_text_file(file);
  try {
    return internal::config::read_config(text, internal::config::workspace_of(file, options), options);
  } catch (const UsageError& fault) {
    throw UsageError(internal::concat(Json(path).dump(), ": ", fault.what()),
                     fault.to_json().erase("kind").erase("message").set("file", path));
  }
}

}  // namespace parley
