#include "cli/server_config.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/questions.hpp"

namespace parley::cli {
namespace {

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

void add_variable(SpawnOptions& options, const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  const char* ours = std::getenv(name.c_str());
  if (name.empty()) throw UsageError("--env takes NAME=VALUE, or the NAME of a variable to pass on");
  if (equals == std::string::npos && ours == nullptr) throw UsageError("--env " + name + ": that variable is not set");
  options.env[name] = equals == std::string::npos ? ours : word.substr(equals + 1);
}

void add_program_options(SpawnOptions& options, const Invocation& given) {
  for (const std::string& word : given.env) add_variable(options, word);
  if (given.inherit_env) options.inherit_env = true;
  if (!given.cwd.empty()) options.cwd = given.cwd;
}

void add_header(Headers& headers, const std::string& word) {
  const std::size_t colon = word.find_first_of(":=");
  // The word is not shown, because it may be a token.
  if (colon == std::string::npos) throw UsageError("--header takes 'NAME: VALUE'");
  const std::string name = trimmed(word.substr(0, colon));
  std::erase_if(headers, [&](const Header& old) { return lower_case(old.name) == lower_case(name); });
  headers.push_back({name, trimmed(word.substr(colon + 1))});
}

ServerConfig configured_server(const Invocation& given) {
  // The first reading asks nothing, so that a wrong name is reported first, and with all the right ones.
  const Config all = load_config(given.config);
  std::vector<std::string> names;
  for (const ServerConfig& server : all.servers)
    if (!server.disabled || !given.server.empty()) names.push_back(server.name);
  if (given.server.empty() && names.size() != 1)
    throw UsageError(given.config + " has " + counted(names.size(), "server") + " in use. Choose with --server from " +
                     brief(Json::array(names)));
  const ServerConfig server = all.server(given.server.empty() ? names.front() : given.server);
  if (!can_ask()) return server;
  return load_config(given.config, {.only = {server.name}, .input = ask_config_input}).server(server.name);
}

/// Stored tokens are always used. Only `login` opens a browser.
void add_oauth(ServerConfig& server, const Invocation& given) {
  const bool logging_in = given.command->run == login_command;
  const auto authorizes = [](const Header& header) { return lower_case(header.name) == "authorization"; };
  if (std::ranges::any_of(server.dial.headers, authorizes)) {
    if (logging_in) throw UsageError("this server has an Authorization header, so there is nothing to log in to");
    server.dial.oauth.reset();
    return;
  }
  OAuthOptions& oauth = server.dial.oauth ? *server.dial.oauth : server.dial.oauth.emplace();
  // The entry's secret belongs to the entry's client.
  if (!given.client_id.empty() && given.client_id != oauth.client.id)
    oauth.client = {.id = given.client_id, .issuer = oauth.client.issuer};
  if (const char* secret = std::getenv("PARLEY_CLIENT_SECRET"); secret != nullptr && !given.client_id.empty())
    oauth.client.secret = secret;
  if (!given.issuer.empty()) oauth.client.issuer = given.issuer;
  if (!given.trusted_issuer.empty()) oauth.trusted_issuer = given.trusted_issuer;
  if (!given.scopes.empty()) oauth.scopes = given.scopes;
  try {
    oauth.store = file_token_store();
  } catch (const UsageError&) {
    if (logging_in) throw;  // With no home there are no stored tokens, but a server may need none.
  }
  if (!logging_in) return;
  const auto show = [](const std::string& url) {
    tell(
        {open_in_browser(url) ? "A browser has opened. If you cannot see it, visit:\n" : "Visit this page to log in:\n",
         url});
  };
  oauth.eager = true;
  if (can_ask()) oauth.confirm_issuer = ask_to_confirm_issuer;
  if (given.callback_port != 0 || !given.redirect_uri.empty()) {
    server.callback_port = given.callback_port;
    server.redirect_uri = given.redirect_uri;
  }
  oauth.browser = server.browser({.open = show});
}

}  // namespace

ServerConfig server_config(const Invocation& given) {
  ServerConfig server = given.config.empty() ? ServerConfig{.url = given.url} : configured_server(given);
  if (!given.program.empty() && given.url.empty()) {
    server.command = given.program.front();
    server.arguments.assign(given.program.begin() + 1, given.program.end());
  }
  if (!given.replay.empty() || server.disabled || !server.error.empty()) return server;
  if (server.url.empty()) {
    if (given.command->run == login_command) throw UsageError("login is for a server with a URL");
    if (!given.headers.empty()) throw UsageError("--header is for a server with a URL. For a program, use --env");
    add_program_options(server.spawn, given);
  } else {
    if (given.program.empty() && (!given.env.empty() || given.inherit_env || !given.cwd.empty()))
      throw UsageError("--env, --inherit-env and --cwd are for a program. For a URL, use --header");
    for (const std::string& word : given.headers) add_header(server.dial.headers, word);
    add_oauth(server, given);
  }
  return server;
}

Endpoint program_behind_url(const Invocation& given, const Secrets& of_url) {
  // An HTTP server does not leave when its stdin ends. This is how long SIGTERM waits, and then SIGKILL.
  SpawnOptions options{.grace = std::chrono::seconds(1)};
  add_program_options(options, given);
  Endpoint program = spawn(given.program.front(), {given.program.begin() + 1, given.program.end()}, options);
  const auto share_secret = [&](const std::string& value) {
    if (program.secrets.redact(value) == value) return;
    of_url.add(value);
    of_url.add_setting("", value);
  };
  for (const auto& variable : options.env) share_secret(variable.second);
  for (const std::vector<std::string>& words : {given.program, own_variables()}) {
    for (const std::string& word : words) {
      share_secret(word);
      share_secret(word.substr(word.find('=') + 1));
    }
  }
  return program;
}

}  // namespace parley::cli
