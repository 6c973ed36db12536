// An entry for a URL.
#include <algorithm>
#include <limits>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "toolkit/config/entry.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

/// Without these the server would be dialled as nobody, or as somebody else.
void refuse_foreign_credentials(const Json& entry) {
  for (const std::string_view key : {"headersHelper", "http_headers_helper"}) {
    if (!text_setting(entry, {key}).empty())
      throw UsageError(
          concat("Parley does not run ", in_quotes(key), ": remove it, and give the headers in the entry"));
  }
  const std::string provider = text_setting(entry, {"authProviderType"});
  if (!provider.empty() && plain_word(provider) != "dynamicdiscovery")
    throw UsageError(R"(Parley cannot log in by "authProviderType": remove it, and give a token in "headers")");
}

Headers read_headers(const Json& entry, Variables& variables) {
  Headers headers = read_pairs(map_setting(entry, {"headers", "http_headers"}), variables);
  const auto set_header = [&](std::string_view name, std::string value) {
    std::erase_if(headers, [&](const Header& old) { return equal_ignoring_case(old.name, name); });
    headers.push_back({std::string(name), std::move(value)});
  };
  // Codex leaves out such a header if its variable is unset or blank.
  for (const auto& [name, variable] : map_setting(entry, {"env_http_headers"}).members()) {
    const std::string value = variables.from_environment(scalar_text(variable, in_quotes(name))).value_or("");
    if (!trim_space(value).empty()) set_header(name, value);
  }
  if (const std::string variable = text_setting(entry, {"bearer_token_env_var"}); !variable.empty()) {
    const std::string token = variables.from_environment(variable).value_or("");
    // The name is not shown, because people put the token itself there.
    if (token.empty()) throw UsageError(R"(the variable that "bearer_token_env_var" names is not set)");
    set_header("Authorization", "Bearer " + token);
  }
  // It comes from copying a web page, looks like a space, and would only ever show as a 401.
  for (const Header& header : headers)
    if (header.value.find("\xC2\xA0") != std::string::npos)
      throw UsageError(concat("the header ", in_quotes(header.name), " holds a no-break space: type a plain one"));
  return headers;
}

void read_redirect(ServerConfig& server, const Json& settings, const Document& document, Variables& variables) {
  // Codex has one for all its servers.
  Json port = setting(settings, {"callbackPort"});
  if (port.is_null()) port = setting(document.root, {"mcp_oauth_callback_port"});
  std::string uri = text_setting(settings, {"redirectUri", "callbackUrl"});
  if (uri.empty()) uri = text_setting(document.root, {"mcp_oauth_callback_url"});
  server.redirect_uri = variables.expand_value(uri);
  if (port.is_null()) return;
  if (!port.fits_uint() || port.as_uint() > std::numeric_limits<std::uint16_t>::max())
    throw UsageError(R"("callbackPort" must be a number from 0 to 65535)");
  server.callback_port = static_cast<std::uint16_t>(port.as_uint());
  if (!uri.empty() || server.callback_port == 0) return;
  // The key is Claude Code's, so that is what it means in a file of unknown origin.
  const Host& host = document.host->id == ConfigHost::generic ? host_rules(ConfigHost::claude_code) : *document.host;
  server.redirect_uri = concat(host.callback_origin, ":", std::to_string(server.callback_port), host.callback_path);
}

/// Claude Code has `oauth.clientId`, Cursor `auth.CLIENT_ID`, and Codex has its scopes in the entry itself.
void read_oauth(ServerConfig& server, const Json& settings, Variables& variables) {
  Json scopes = setting(settings, {"scopes", "scope"});
  if (scopes.is_null()) scopes = setting(server.entry, {"scopes"});
  if (!settings.is_object() && scopes.is_null()) return;
  OAuthOptions& oauth = server.dial.oauth ? *server.dial.oauth : server.dial.oauth.emplace();
  const auto value_at = [&](std::string_view key) { return variables.expand_value(text_setting(settings, {key})); };
  if (std::string id = value_at("clientId"); !id.empty()) {
    oauth.client = {.id = std::move(id), .secret = value_at("clientSecret"), .issuer = value_at("issuer")};
    server.secrets.push_back(oauth.client.secret);
    oauth.trusted_issuer = value_at("trustedIssuer");
  } else if (oauth.client.id.empty()) {
    // A file may not redirect the application's own secret, but this can be for a client that is given later.
    oauth.client.issuer = value_at("issuer");
    if (std::string trusted = value_at("trustedIssuer"); !trusted.empty()) oauth.trusted_issuer = std::move(trusted);
  }
  if (scopes.is_null()) return;
  oauth.scopes = split_words(scopes.is_array() ? "" : variables.expand(scalar_text(scopes, R"("scopes")")));
  for (const Json& scope : scopes) oauth.scopes.push_back(variables.expand(scalar_text(scope, "a scope")));
}

}  // namespace

void read_remote(ServerConfig& server, const Document& document, Variables& variables, const ConfigOptions& options) {
  refuse_foreign_credentials(server.entry);
  server.url = variables.expand_value(text_setting(server.entry, {"httpUrl", "url", "serverUrl"}));
  if (server.url.empty()) throw UsageError(R"(it has no "url")");
  server.dial.try_sse_first = kind_of(server.entry) == "sse";
  server.dial.headers = read_headers(server.entry, variables);
  const auto authorizes = [](const Header& header) { return plain_word(header.name) == "authorization"; };
  const Json oauth = setting(server.entry, {"oauth", "auth"});
  if (std::ranges::any_of(server.dial.headers, authorizes) || oauth == Json(false)) return;
  server.dial.oauth = options.oauth;
  read_oauth(server, oauth, variables);
  read_redirect(server, oauth, document, variables);
}

}  // namespace parley::internal::config
