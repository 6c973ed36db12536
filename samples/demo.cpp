// Connects to the bundled server, shows its capabilities, calls a tool, and runs into the gate.
#include <iostream>
#include <parley/parley.hpp>

int main() {
  const auto client = parley::connect(parley::spawn(SAMPLE_SERVER));
  std::cout << "Connected to " << client.server_info().name << " over MCP " << to_string(client.revision()) << '\n';

  std::cout << "\nIt declares:\n";
  for (const std::string& path : client.capabilities().paths()) std::cout << "  " << path << '\n';

  std::cout << "\nIts tools:\n";
  for (const parley::Tool& tool : client.tools().list())
    std::cout << "  " << tool.name << ": " << tool.description.value_or("") << '\n';

  std::cout << "\nadd(a = 1, b = 2) gives " << client.tools().call("add", {{"a", 1}, {"b", 2}}).text() << '\n';

  try {
    client.prompts().list();
  } catch (const parley::CapabilityError& error) {
    std::cout << "\nListing its prompts sends nothing, and throws a CapabilityError:\n  " << error.what() << '\n';
  }
}
