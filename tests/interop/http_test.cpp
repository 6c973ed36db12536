#include "parley/dial.hpp"
#include "tests/interop/tour.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {
namespace {

/// A Node server that prints its URL. The stdio transport runs it, and ends it with this object.
class ListeningPeer {
 public:
  explicit ListeningPeer(std::vector<std::string> arguments)
      : running_(connect_async(spawn("node", std::move(arguments)),
                               {.revision = latest_revision,
                                .connect_timeout = Duration::max(),
                                .on_trace = [this](Direction direction, std::string_view line) {
                                  if (direction == Direction::received) printed_.add(std::string(line));
                                }})) {}
  ListeningPeer(const ListeningPeer&) = delete;
  ~ListeningPeer() {
    running_.cancel();
    CHECK_THROWS_AS(running_.get(), CancelledError);
  }

  std::string url() { return printed_.wait(); }

 private:
  Events<std::string> printed_;
  Call<Client> running_;
};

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
