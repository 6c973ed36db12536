// https-host URL: has a global client, which outlives `main`, and a forked child with a client of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <optional>
#include <parley/parley.hpp>

#include "../../../support/sanitized.hpp"

namespace {
std::optional<parley::Client> global_client;
}

int main(int /*argc*/, char** argv) {
  global_client = parley::connect(parley::dial(argv[1]));
  if (parley::test::sanitized) return 0;
  const pid_t child = fork();
  if (child == 0) _exit(parley::connect(parley::dial(argv[1])).tools().call("echo").text() == "ok" ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0 && global_client->tools().call("echo").text() == "ok" ? 0 : 1;
}
