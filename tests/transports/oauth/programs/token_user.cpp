// Uses the tokens in a file: test-token-user URL FILE [fork | PIPE]
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <cstdio>
#include <fstream>

#include "parley/parley.hpp"

namespace {

bool calls_a_tool(const parley::Endpoint& endpoint) { return !parley::connect(endpoint).tools().call("echo").is_error; }

/// Gives up once the named pipe has been written to, and then writes to it in turn.
bool gives_up(const parley::Endpoint& endpoint, const char* pipe) {
  const auto connecting = parley::connect_async(endpoint);
  std::ifstream(pipe).get();
  connecting.cancel();
  return connecting.wait_for(std::chrono::seconds(30)) && std::ofstream(pipe).good();
}

#ifndef _WIN32
bool works_in_a_child(const parley::Endpoint& used, const parley::Endpoint& unused) {
  if (!calls_a_tool(used)) return false;
  if (const pid_t child = fork(); child != 0) {
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0 && calls_a_tool(used);
  }
  try {
    calls_a_tool(used);
    return false;
  } catch (const parley::Error& error) {
    if (std::string_view(error.what()).find("before a fork") == std::string_view::npos) throw;
  }
  return calls_a_tool(unused);
}
#endif

}  // namespace

int main(int count, char** arguments) {
  try {
    const parley::DialOptions options{.oauth = parley::OAuthOptions{.store = parley::file_token_store(arguments[2])}};
    const parley::Endpoint endpoint = parley::dial(arguments[1], options);
    if (count == 3) return calls_a_tool(endpoint) ? 0 : 1;
#ifndef _WIN32
    if (std::string_view(arguments[3]) == "fork")
      return works_in_a_child(endpoint, parley::dial(arguments[1], options)) ? 0 : 1;
#endif
    return gives_up(endpoint, arguments[3]) ? 0 : 1;
  } catch (const parley::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
