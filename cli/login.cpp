#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "parley/token_store.hpp"

namespace parley::cli {

Exit login_command(const Invocation& given, Target& target) {
  const Implementation server = target.connect().server_info();
  if (given.json) {
    print_json({{"serverInfo", to_json(server)}, {"tokenFile", default_token_file()}});
  } else {
    print({"Logged in to ", {one_line(server.name), Style::bold}, ". Tokens are kept in " + default_token_file()});
  }
  return Exit::success;
}

}  // namespace parley::cli
