// The part of config files that needs both transports.
#include <charconv>

#include "client/base/text.hpp"
#include "parley/config.hpp"

namespace parley {
namespace {

/// The port of an origin such as "http://localhost:8080", or zero for any other kind.
std::uint16_t loopback_port(std::string_view origin) {
  const std::size_t colon = origin.rfind(':');
  if (origin.substr(0, colon) != "http://localhost" && origin.substr(0, colon) != "http://127.0.0.1") return 0;
  std::uint16_t port = 0;
  const char* end = origin.data() + origin.size();
  return std::from_chars(origin.data() + colon + 1, end, port).ptr == end ? port : std::uint16_t{0};
}

}  // namespace

Endpoint ServerConfig::endpoint() const {
  const std::string subject = "server " + internal::in_quotes(name);
  if (disabled) throw UsageError(subject + " is disabled in its config file, or in the settings beside it");
  if (!error.empty()) throw UsageError(internal::concat(subject, " is misconfigured: ", error));
  Endpoint endpoint = url.empty() ? parley::spawn(command, arguments, spawn) : parley::dial(url, dial);
  for (const std::string& secret : secrets) endpoint.secrets.add(secret);
  if (tools != ToolFilter())
    endpoint.allows_tool = [filter = tools](std::string_view tool) { return filter.allows(tool); };
  return endpoint;
}

Browser ServerConfig::browser(LoopbackOptions options) const {
  if (redirect_uri.empty()) return loopback_browser(std::move(options));
  const std::string_view uri = std::string_view(redirect_uri).substr(0, redirect_uri.find('?'));
  const std::size_t path_start = std::min(uri.find('/', std::string_view("https://").size()), uri.size());
  options.path = path_start == uri.size() ? "/" : uri.substr(path_start);
  // With both, the URI may be a tunnel's that leads to the port.
  options.port = callback_port != 0 ? callback_port : loopback_port(uri.substr(0, path_start));
  if (options.port == 0)
    throw UsageError(internal::concat(
        "server ", internal::in_quotes(name), " has the redirect URI ", internal::in_quotes(redirect_uri),
        R"(: make it http://localhost:PORT/..., or add the "callbackPort" that it leads to)"));
  return [listen = loopback_browser(std::move(options)), registered = redirect_uri] {
    Login login = listen();
    login.redirect_uri = registered;
    return login;
  };
}

}  // namespace parley
