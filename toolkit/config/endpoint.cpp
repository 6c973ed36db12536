// The part of config files that needs both transports.
#include "client/base/text.hpp"
#include "parley/config.hpp"

namespace parley {
namespace {

/// An application gives one browser for all servers, and each entry's client has its own redirect URI.
DialOptions with_own_redirect(const ServerConfig& server) {
  DialOptions options = server.dial;
  const auto* loopback = options.oauth ? options.oauth->browser.target<LoopbackBrowser>() : nullptr;
  // Not before a login, so that a URI that cannot be used stops no stored token from being used.
  if (loopback != nullptr) {
    options.oauth->browser = [server, given = loopback->options] { return server.browser(given)(); };
  }
  return options;
}

}  // namespace

Endpoint ServerConfig::endpoint() const {
  const std::string subject = "server " + internal::in_quotes(name);
  if (disabled) throw UsageError(subject + " is disabled in its config file, or in the settings beside it");
  if (!error.empty()) throw UsageError(internal::concat(subject, " is misconfigured: ", error));
  Endpoint endpoint =
      url.empty() ? parley::spawn(command, arguments, spawn) : parley::dial(url, with_own_redirect(*this));
  for (const std::string& secret : secrets) endpoint.secrets.add(secret);
  if (tools != ToolFilter())
    endpoint.allows_tool = [filter = tools](std::string_view tool) { return filter.allows(tool); };
  return endpoint;
}

Browser ServerConfig::browser(LoopbackOptions options) const {
  if (!redirect_uri.empty() || callback_port != 0) {
    options.redirect_uri = redirect_uri;
    options.port = callback_port;
  }
  return loopback_browser(std::move(options));
}

}  // namespace parley
