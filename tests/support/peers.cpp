#include "tests/support/peers.hpp"

#include "tests/support/paths.hpp"

namespace parley::test {

std::string peer_script(std::string_view package) {
  return (source_path("tests/peers/node_modules") / package / "dist/index.js").string();
}

Endpoint everything_server() { return spawn("node", {peer_script("@modelcontextprotocol/server-everything")}); }

Endpoint filesystem_server(const std::string& folder) {
  return spawn("node", {peer_script("@modelcontextprotocol/server-filesystem"), folder});
}

Endpoint memory_server(const std::string& file) {
  return spawn("node", {peer_script("@modelcontextprotocol/server-memory")}, {.env = {{"MEMORY_FILE_PATH", file}}});
}

Endpoint old_memory_server() { return spawn("node", {peer_script("server-memory-2024")}); }

Endpoint modern_server() { return spawn("node", {source_path("tests/peers/modern_server.mjs").string()}); }

}  // namespace parley::test
