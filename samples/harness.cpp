// A doctest harness that holds a server to its contract. Set UPDATE_SNAPSHOT=1 to accept a change.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdlib>
#include <parley/check.hpp>
#include <parley/diff.hpp>
#include <parley/parley.hpp>
#include <parley/testing/snapshot_server.hpp>

namespace {

parley::Endpoint our_server() { return parley::spawn(SAMPLE_SERVER, {"2025-11-25"}); }

/// The client code under test. It follows the note where it can, and polls where it cannot.
std::string way_of_following(const parley::Client& client) {
  try {
    const auto watch = client.resources().subscribe("note://today", [](const parley::ResourceUpdate& /*update*/) {});
    return "subscribe";
  } catch (const parley::CapabilityError&) {
    return "poll";
  }
}

}  // namespace

TEST_CASE("negotiation: the server keeps the contract in its snapshot") {
  const parley::Snapshot now = parley::snapshot(parley::connect(our_server()));
  if (std::getenv("UPDATE_SNAPSHOT") != nullptr) now.save(SAMPLE_SNAPSHOT);
  const parley::Diff changes = parley::diff(parley::Snapshot::load(SAMPLE_SNAPSHOT), now);
  CHECK_MESSAGE(changes.compatible(), changes.text());
}

TEST_CASE("honesty: the server does what it declares") {
  parley::CheckReport report = parley::check(our_server(), {.calls = {{"add", {{"a", 1}, {"b", 2}}}}});
  report.accept({{"served_but_not_declared:logging/setLevel", "The library that it is built on always serves this"}});
  CHECK_MESSAGE(report.passed(), report.json());
}

TEST_CASE("a fake made from the snapshot catches a client's mistakes") {
  parley::testing::FakeServer fake = parley::testing::fake_server(parley::Snapshot::load(SAMPLE_SNAPSHOT));
  fake.on_tool("add", [](const parley::testing::FakeRequest& call) { call.reply_text("3"); });
  const parley::Client client = parley::connect(fake.endpoint());
  CHECK(client.tools().call("add", {{"a", 1}, {"b", 2}}).text() == "3");
  CHECK_THROWS_AS(client.tools().call("add", {{"a", 1}, {"c", 2}}), parley::RpcError);
}

TEST_CASE("skew: older clients still work with today's server") {
  for (const parley::Revision revision : parley::all_revisions) {
    if (parley::is_modern(revision)) continue;
    const parley::Client client = parley::connect(our_server(), {.require = {"tools"}, .revision = revision});
    CHECK(client.tools().call("add", {{"a", 1}, {"b", 2}}).text() == "3");
  }
}

TEST_CASE("skew: today's client still works with an older server") {
  parley::Snapshot release = parley::Snapshot::load(SAMPLE_SNAPSHOT);
  CHECK(way_of_following(parley::connect(parley::testing::fake_server(release).endpoint())) == "subscribe");

  release.revision = parley::Revision::v2024_11_05;
  release.capabilities.set("resources", {});
  const parley::testing::FakeServer older = parley::testing::fake_server(release);
  CHECK(way_of_following(parley::connect(older.endpoint())) == "poll");
  CHECK(older.received("resources/subscribe").empty());
}
