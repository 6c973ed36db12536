#include <future>

#include "parley/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {

TEST_CASE("check accuses no real server falsely, and tells which revisions each accepts") {
  const TempFolder folder;
  struct Peer {
    Endpoint endpoint;
    std::optional<Revision> only;  // Each connection starts Node, so only some get the whole matrix.
    std::size_t accepted_runs;
  };
  const std::vector<Peer> peers = {{everything_server(), latest_legacy_revision, 2},
                                   {filesystem_server(folder.path().string()), Revision::v2025_06_18, 2},
                                   {memory_server((folder / "memory").string()), Revision::v2025_03_26, 2},
                                   {old_memory_server(), {}, 2},
                                   {modern_server(), {}, 2}};
  std::vector<std::future<CheckReport>> reports;
  reports.reserve(peers.size());
  for (const Peer& peer : peers)
    reports.push_back(std::async(std::launch::async, [&] { return check(peer.endpoint, {.revision = peer.only}); }));
  for (std::size_t index = 0; index < peers.size(); ++index) {
    const CheckReport report = reports[index].get();
    INFO(report.json());
    CHECK(report.passed());
    CHECK(std::ranges::count_if(report.runs, [](const CheckRun& run) { return run.tools > 0; }) ==
          peers[index].accepted_runs);
  }
}

TEST_CASE("a real server's snapshot is the same from run to run, and its upgrade is classed") {
  const TempFolder folder;
  const Endpoint current = memory_server((folder / "memory").string());
  const Snapshot now = snapshot(connect(current, {.revision = Revision::v2024_11_05}));
  CHECK(snapshot(connect(current, {.revision = now.revision})).dump() == now.dump());
  const Snapshot old = snapshot(connect(old_memory_server()));
  CHECK(worst(diff(old, now)) == "safe");
  CHECK_CONTAINS(diff(now, old).text(), "breaking tools.read_graph.annotations: the tool is no longer read-only");
}

}  // namespace parley::test
