// Turns a file's entries into servers.
#include "parley/config.hpp"

#include <algorithm>
#include <tuple>

#include "client/base/text.hpp"
#include "parley/paths.hpp"
#include "toolkit/config/entry.hpp"
#include "toolkit/config/restrictions.hpp"
#include "toolkit/config/settings.hpp"

namespace parley {
namespace internal::config {
namespace {

[[noreturn]] void throw_no_such_server(std::string_view name, const Json& entries) {
  std::vector<std::string> names;
  for (const auto& member : entries.members()) names.push_back(in_quotes(member.key));
  throw UsageError(
      concat("there is no server ", in_quotes(name), "; the config has ", names.empty() ? "none" : join(names)));
}

ServerConfig read_server(const std::string& name, const Json& entry, const Document& document, Variables& variables,
                         const ConfigOptions& options) {
  if (!entry.is_object()) throw_wrong_kind("the entry", "an object", entry);
  if (document.repeated.contains(name)) throw UsageError("it is listed twice, differently: keep one");
  if (is_switched_off(name, entry, document)) return {.name = name, .disabled = true, .entry = entry};
  ServerConfig server{.name = name, .entry = entry, .tools = read_tool_filter(name, entry, document)};
  read_timeouts(server, document);
  if (is_remote(entry)) {
    read_remote(server, document, variables, options);
  } else {
    refuse_sandbox(entry, document);
    read_program(server, document, variables);
  }
  if (is_forbidden(server, document)) return {.name = name, .disabled = true, .entry = entry};
  for (std::string& secret : variables.take_secrets()) server.secrets.push_back(std::move(secret));
  std::erase(server.secrets, "");
  return server;
}

Config read_config(std::string_view text, const std::filesystem::path& file, const ConfigOptions& options) {
  const Document document = read_document(text, file, options);
  for (const std::string& name : options.only)
    if (!document.entries.contains(name)) throw_no_such_server(name, document.entries);
  Variables variables(document, options);
  Config config;
  for (const auto& [key, entry] : document.entries.members()) {
    const std::string name(key);
    if (!options.only.empty() && std::ranges::count(options.only, name) == 0) continue;
    try {
      config.servers.push_back(read_server(name, entry, document, variables, options));
    } catch (const UsageError& fault) {
      config.servers.push_back({.name = name, .error = fault.what(), .entry = entry});
    }
    variables.take_secrets();
  }
  return config;
}

auto settings_from_file(const ServerConfig& server) {
  return std::tie(server.name, server.disabled, server.error, server.command, server.arguments, server.spawn.env,
                  server.spawn.inherit_env, server.spawn.cwd, server.url, server.dial.headers,
                  server.dial.try_sse_first, server.callback_port, server.redirect_uri, server.tools, server.timeout,
                  server.idle_timeout, server.connect_timeout);
}

auto settings_from_file(const OAuthOptions& oauth) {
  return std::tie(oauth.client.id, oauth.client.secret, oauth.client.issuer, oauth.trusted_issuer, oauth.scopes);
}

}  // namespace
}  // namespace internal::config

bool operator==(const ServerConfig& left, const ServerConfig& right) {
  using internal::config::settings_from_file;
  if (settings_from_file(left) != settings_from_file(right)) return false;
  if (!left.dial.oauth || !right.dial.oauth) return left.dial.oauth.has_value() == right.dial.oauth.has_value();
  return settings_from_file(*left.dial.oauth) == settings_from_file(*right.dial.oauth);
}

ClientOptions ServerConfig::with_timeouts(ClientOptions options) const {
  options.connect_timeout = connect_timeout.value_or(options.connect_timeout);
  options.idle_timeout = idle_timeout.value_or(options.idle_timeout);
  // A file that allows a long silence means to allow a call of that length.
  options.timeout = timeout.value_or(std::max(options.timeout, idle_timeout.value_or(options.timeout)));
  return options;
}

ServerConfig Config::server(std::string_view name) const {
  Json names;
  for (const ServerConfig& each : servers) {
    if (each.name == name) return each;
    names.set(each.name, nullptr);
  }
  internal::config::throw_no_such_server(name, names);
}

Config parse_config(std::string_view text, const ConfigOptions& options) {
  return internal::config::read_config(text, {}, options);
}

Config load_config(const std::string& path, const ConfigOptions& options) {
  using namespace internal;
  using namespace internal::config;
  const std::filesystem::path file = path_from_utf8(path);
  const std::string text = read_config_file(file);
  try {
    return read_config(text, file, options);
  } catch (const UsageError& fault) {
    throw UsageError(concat(Json(path).dump(), ": ", fault.what()),
                     fault.to_json().erase("kind").erase("message").set("file", path));
  }
}

}  // namespace parley
