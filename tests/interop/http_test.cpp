#include "parley/dial.hpp"
#include "tests/interop/tour.hpp"
#include "tests/support/check.hpp"
#include "tests/support/listening_peer.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

std::vector<std::string> everything_in(const std::string& mode) {
  return {"--import", source_path("tests/peers/on_loopback.mjs").string(),
          peer_script("@modelcontextprotocol/server-everything"), mode};
}

TEST_CASE("server-everything over Streamable HTTP") {
  ListeningPeer peer(everything_in("streamableHttp"));
  tour(dial(peer.url()), Revision::v2025_11_25);
}

TEST_CASE("server-everything over HTTP+SSE") {
  ListeningPeer peer(everything_in("sse"));
  const std::string url = peer.url();
  tour(dial(url.substr(0, url.rfind('/')) + "/sse"), Revision::v2025_11_25);
}

TEST_CASE("a 2026-07-28 server over HTTP") {
  ListeningPeer peer({source_path("tests/peers/modern_server.mjs").string(), "--http"});
  tour(dial(peer.url()), Revision::v2026_07_28);
  // This server refuses a call whose headers do not mirror its body.
  CHECK(connect(dial(peer.url())).tools().call("route", {{"region", " Zürich\n"}}).text() == " Zürich\n");
}

}  // namespace
}  // namespace parley::test
