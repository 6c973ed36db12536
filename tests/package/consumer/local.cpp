// Calls a tool, and catches one of the library's errors. It never dials, so it should not load libcurl.
#include <parley/parley.hpp>

int main(int /*argc*/, char** argv) {
  const auto client = parley::connect(parley::spawn(argv[1]));
  if (client.tools().call("echo", {{"text", "hello"}}).text() != "hello") return 1;
  try {
    client.prompts().list();
  } catch (const parley::CapabilityError& error) {
    return error.capability() == "prompts" ? 0 : 2;
  }
  return 3;
}
