// One server's entry.
#include <algorithm>
#include <limits>
#include <sstream>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "toolkit/config/reading.hpp"

namespace parley::internal::config {
namespace {

Json url_setting(const Json& entry) { return setting(entry, {"url", "serverUrl", "httpUrl"}); }

/// People write a port or a flag without quotes.
std::string scalar_text(const Json& value, std::string_view what) {
  if (value.is_number() || value.is_bool()) return value.dump();
  if (!value.is_string()) throw_wrong_kind(what, "a string", value);
  return std::string(value.as_string());
}

std::string text_setting(const Json& entry, std::initializer_list<std::string_view> keys) {
  const Json value = setting(entry, keys);
  return value.is_null() ? "" : scalar_text(value, in_quotes(*keys.begin()));
}

bool flag_setting(const Json& entry, std::string_view key, bool fallback) {
  const Json value = setting(entry, {key});
  if (!value.is_null() && !value.is_bool()) throw_wrong_kind(in_quotes(key), "true or false", value);
  return value.is_null() ? fallback : value.as_bool();
}

/// The members of `env` or `headers`, less those that are null.
Headers pairs_setting(const Json& entry, std::initializer_list<std::string_view> keys, Variables& variables) {
  const Json map = setting(entry, keys);
  if (!map.is_null() && !map.is_object() && map != Json::array())
    throw_wrong_kind(in_quotes(*keys.begin()), "an object", map);
  Headers pairs;
  for (const auto& [name, value] : map.members())
    if (!value.is_null()) pairs.push_back({std::string(name), variables.expand(scalar_text(value, in_quotes(name)))});
  return pairs;
}

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

/// The program and its arguments, not yet expanded.
std::vector<std::string> command_words(const Json& entry) {
  const Json command = setting(entry, {"command"});
  const Json arguments = setting(entry, {"args"});
  if (!arguments.is_null() && !arguments.is_array()) throw_wrong_kind(R"("args")", "an array", arguments);
  std::vector<std::string> words;
  for (const Json& word : command) words.push_back(scalar_text(word, R"(each part of "command")"));
  if (!command.is_array()) {
    // Cursor takes "npx -y server" as a command. A path or a variable, though, may have spaces of its own.
    const std::string line = text_setting(entry, {"command"});
    words = split_words(line);
    if (!words.empty() && words.front().find_first_of("/\\$") != std::string::npos) words = {line};
    if (words.size() > 1 && line.find_first_of("\"'") != std::string::npos)
      throw UsageError(R"("command" has quotes, but no shell reads it: put the arguments in "args")");
  }
  if (words.empty()) throw UsageError(R"(it has no "command")");
  for (const Json& word : arguments) words.push_back(scalar_text(word, R"(each of "args")"));
  return words;
}

void read_program(ServerConfig& server, Variables& variables) {
  const std::vector<std::string> words = command_words(server.entry);
  server.command = variables.expand_path(words.front());
  if (server.command.empty()) throw UsageError(R"(its "command" is empty)");
  for (auto word = words.begin() + 1; word != words.end(); ++word) server.arguments.push_back(variables.expand(*word));
  if (const std::string cwd = text_setting(server.entry, {"cwd"}); !cwd.empty())
    server.spawn.cwd = path_to_utf8(variables.locate(cwd));
  if (const std::string file = text_setting(server.entry, {"envFile"}); !file.empty())
    server.spawn.env = parse_env_file(read_text_file(variables.locate(file)));
  for (auto& [name, value] : pairs_setting(server.entry, {"env", "environment"}, variables))
    server.spawn.env[name] = std::move(value);
}

/// Claude Code has `oauth.clientId`, and Cursor `auth.CLIENT_ID`.
void read_oauth(ServerConfig& server, const Json& settings, Variables& variables) {
  OAuthOptions& oauth = server.dial.oauth ? *server.dial.oauth : server.dial.oauth.emplace();
  if (const std::string id = text_setting(settings, {"clientId"}); !id.empty())
    oauth.client = {.id = variables.expand(id), .secret = variables.expand(text_setting(settings, {"clientSecret"}))};
  if (const Json scopes = setting(settings, {"scopes"}); !scopes.is_null()) {
    oauth.scopes = split_words(scopes.is_array() ? "" : variables.expand(scalar_text(scopes, R"("scopes")")));
    for (const Json& scope : scopes) oauth.scopes.push_back(variables.expand(scalar_text(scope, "a scope")));
  }
  const Json port = setting(settings, {"callbackPort"});
  if (port.is_null()) return;
  if (!port.fits_uint() || port.as_uint() > std::numeric_limits<std::uint16_t>::max())
    throw UsageError(R"("callbackPort" must be a number from 0 to 65535)");
  server.callback_port = static_cast<std::uint16_t>(port.as_uint());
}

void read_remote(ServerConfig& server, Variables& variables, const ConfigOptions& options) {
  const Json url = url_setting(server.entry);
  if (!url.is_null()) server.url = variables.expand(scalar_text(url, R"("url")"));
  if (server.url.empty()) throw UsageError(R"(it has no "url")");
  server.dial.headers = pairs_setting(server.entry, {"headers"}, variables);
  // It comes from copying a web page, looks like a space, and would only ever show as a 401.
  for (const Header& header : server.dial.headers)
    if (header.value.find("\xC2\xA0") != std::string::npos)
      throw UsageError(concat("the header ", in_quotes(header.name), " holds a no-break space: type a plain one"));
  const auto authorizes = [](const Header& header) { return plain_word(header.name) == "authorization"; };
  const Json oauth = setting(server.entry, {"oauth", "auth"});
  if (std::ranges::any_of(server.dial.headers, authorizes) || oauth == Json(false)) return;
  server.dial.oauth = options.oauth;
  if (oauth.is_object()) read_oauth(server, oauth, variables);
}

bool is_remote(const Json& entry) {
  const std::string type = text_setting(entry, {"type", "transport", "transportType"});
  const std::string kind = plain_word(type);
  if (kind == "stdio" || kind == "local") return false;
  if (kind == "http" || kind == "streamablehttp" || kind == "sse" || kind == "remote") return true;
  if (!kind.empty()) throw UsageError(concat("its type ", in_quotes(type), " is not stdio, http or sse"));
  const auto given = [](const Json& value) { return !value.is_null() && value != ""; };
  const bool has_url = given(url_setting(entry));
  if (has_url != given(setting(entry, {"command"}))) return has_url;
  throw UsageError(has_url ? R"(it has both a "command" and a "url", and no "type" to choose between them)"
                           : R"(it has neither a "command" nor a "url")");
}

}  // namespace

std::string plain_word(std::string_view word) {
  std::string plain;
  for (const char c : word)
    if (c != '-' && c != '_' && c != ' ') plain += lower_ascii(c);
  return plain;
}

Json setting(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (!object[key].is_null()) return object[key];
    const std::string plain = plain_word(key);
    for (const auto& [name, value] : object.members())
      if (!value.is_null() && plain_word(name) == plain) return value;
  }
  return nullptr;
}

void throw_wrong_kind(std::string_view what, std::string_view expected, const Json& found) {
  throw UsageError(concat(what, " must be ", expected, ", not ", describe(found.type())));
}

bool looks_like_entry(const Json& value) {
  const Json command = setting(value, {"command"});
  return command.is_string() || command.is_array() || url_setting(value).is_string();
}

ServerConfig read_entry(std::string_view name, const Json& entry, Variables& variables, const ConfigOptions& options) {
  ServerConfig server{.name = std::string(name), .entry = entry};
  try {
    if (!entry.is_object()) throw_wrong_kind("the entry", "an object", entry);
    server.disabled = flag_setting(entry, "disabled", false) || !flag_setting(entry, "enabled", true);
    if (server.disabled) return server;
    is_remote(entry) ? read_remote(server, variables, options) : read_program(server, variables);
    return server;
  } catch (const UsageError& fault) {
    return {.name = std::string(name), .error = fault.what(), .entry = entry};
  }
}

}  // namespace parley::internal::config
