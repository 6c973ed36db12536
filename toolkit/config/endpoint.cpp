// The part of config files that needs both transports.
#include "client/base/text.hpp"
#include "parley/config.hpp"

namespace parley {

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

}  // namespace parley
