#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/server_config.hpp"
#include "parley/logout.hpp"

namespace parley::cli {

Exit login_command(const Invocation& given, Target& target) {
  const Implementation server = target.connect().server_info();
  if (given.json) {
    print_json({{"serverInfo", to_json(server)}, {"tokenFile", default_token_file()}});
  } else {
    print({"Logged in to ",
           {one_line(server.name.empty() ? target.endpoint().name : server.name), Style::bold},
           ". Tokens are kept in " + default_token_file()});
  }
  return Exit::success;
}

Exit logout_command(const Invocation& given, Target& /*target*/) {
  const ServerConfig server = server_config(given);
  if (!server.error.empty() || server.disabled) std::ignore = server.endpoint();  // Throws, with the reason.
  if (!server.dial.oauth) throw UsageError("logout is for a server with a URL, and no Authorization header");
  const LogoutResult result = logout_async(server.url, server.dial).get(interruption());
  if (given.json) {
    print_json({{"hadTokens", result.had_tokens}, {"revoked", result.revoked}, {"tokenFile", default_token_file()}});
  } else if (!result.had_tokens) {
    print({"There are no tokens for this server in " + default_token_file()});
  } else {
    print({result.revoked ? "Logged out. The tokens are deleted and revoked." : "Logged out. The tokens are deleted."});
  }
  if (!result.why_not_revoked.empty()) warn("the tokens were not revoked: " + result.why_not_revoked);
  return Exit::success;
}

}  // namespace parley::cli
