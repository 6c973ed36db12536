// The part of config files that needs both transports.
#include "client/base/text.hpp"
#include "parley/config.hpp"

namespace parley {

Endpoint ServerConfig::endpoint() const {
  const std::string subject = "server " + internal::in_quotes(name);
  if (disabled) throw UsageError(subject + " is disabled in its config file");
  if (!error.empty()) throw UsageError(internal::concat(subject, " is misconfigured: ", error));
  return url.empty() ? parley::spawn(command, arguments, spawn) : parley::dial(url, dial);
}

}  // namespace parley
