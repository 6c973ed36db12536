// Calls a tool through the header that parley_generate() makes.
#include <parley/spawn.hpp>

#include "echo.hpp"

int main(int /*argc*/, char** argv) {
  const auto client = parley::connect(parley::spawn(argv[1]));
  return acme::echo::Server(client).echo({.text = "hello"}).text() == "hello" ? 0 : 1;
}
