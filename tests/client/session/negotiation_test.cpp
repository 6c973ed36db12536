#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

using Names = std::vector<std::string>;

Json discovered(const Names& revisions) {
  return {{"supportedVersions", Json::array(revisions)}, {"capabilities", {{"tools", {}}}}};
}

Names offered_revisions(const Rig& rig) {
  Names offered;
  for (const Json& hello : rig.server.received("initialize"))
    offered.emplace_back(hello["params"]["protocolVersion"].as_string());
  return offered;
}

TEST_CASE("each revision is negotiated, and the server's description is recorded") {
  for (const Revision revision : all_revisions) {
    for (const bool pinned : {false, true}) {
      Rig rig;
      rig.server = FakeServer({revision, {{"tools", {}}}, {.name = "n", .version = "9", .title = "T"}, "Be brief."});
      rig.endpoint = rig.server.endpoint();
      if (pinned) rig.options.revision = revision;
      const ServerDescription server = rig.client().server();
      CHECK(server.revision == revision);
      CHECK(to_json(server.info) == Json{{"name", "n"}, {"version", "9"}, {"title", "T"}});
      CHECK(server.instructions == "Be brief.");
      CHECK(server.capabilities.paths() == Names{"tools"});
      CHECK(rig.count("notifications/initialized") == (is_modern(revision) ? 0 : 1));
      CHECK(rig.count("server/discover") == (pinned && !is_modern(revision) ? 0 : 1));
      CHECK(rig.loop.elapsed() == 0s);
    }
  }
}

TEST_CASE("any reply to the probe that is not modern leads to initialize") {
  const std::vector<testing::Script> replies{
      [](const FakeRequest& probe) { probe.fail(-32602, "Invalid request parameters"); },
      [](const FakeRequest& probe) { probe.fail(-32022, "A private meaning of this code"); },
      [](const FakeRequest& probe) { probe.reply({}); },
      [](const FakeRequest& probe) { probe.reply(nullptr); },
      [](const FakeRequest& probe) {
        probe.send_raw(R"({"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"?"}})");
      },
      [](const FakeRequest& probe) {
        probe.reply(discovered({"2025-11-25", "2030-01-01"}));
      }};
  for (const auto& reply : replies) {
    Rig rig(Revision::v2025_06_18);
    rig.server.on("server/discover", reply);
    CHECK(rig.client().revision() == Revision::v2025_06_18);
    CHECK(offered_revisions(rig) == Names{"2025-11-25"});
    CHECK(rig.loop.elapsed() == 0s);
  }
}

TEST_CASE("a silent probe is given two seconds, and is never cancelled") {
  Rig rig(Revision::v2024_11_05);
  rig.server.inject("server/discover", {Fault::Kind::drop});
  CHECK(rig.client().revision() == Revision::v2024_11_05);
  CHECK(rig.loop.elapsed() == 2s);
  CHECK(rig.count("notifications/cancelled") == 0);
}

TEST_CASE("a slow modern server answers the probe after refusing initialize") {
  for (const std::int64_t refusal : {-32022, -32601}) {
    Rig rig;
    internal::Timer later(rig.loop);
    rig.server.on("server/discover", [&](const FakeRequest& probe) { rig.held.push_back(probe); });
    rig.server.on("initialize", [&](const FakeRequest& hello) {
      hello.fail(refusal, "No");
      later.start(refusal == -32022 ? 30s : 1s, [&] { rig.held[0].reply(discovered({"2026-07-28"})); });
    });
    CHECK(rig.client().revision() == Revision::v2026_07_28);
  }
}

TEST_CASE("a server that answers the probe late is started again, unless it refuses initialize") {
  for (const std::string_view reply : {"result", "error", "none"}) {
    CAPTURE(reply);
    Rig rig;
    rig.server.on("server/discover", [&](const FakeRequest& probe) {
      rig.held.push_back(probe);
      if (rig.held.size() > 1) probe.reply(discovered({"2026-07-28"}));
    });
    rig.server.on("initialize", [&](const FakeRequest& hello) {
      rig.held[0].reply(discovered({"2026-07-28"}));
      if (reply == "result") hello.reply({{"protocolVersion", "2025-11-25"}, {"capabilities", {}}});
      if (reply == "error") hello.fail(rpc_code::method_not_found, "No");
      rig.held.push_back(hello);
    });
    CHECK(rig.client().revision() == Revision::v2026_07_28);
    CHECK(rig.server.connections() == (reply == "error" ? 1 : 2));
    CHECK(rig.count("initialize") == 1);
    CHECK(rig.diagnostics.empty());
  }
}

TEST_CASE("a probe's reply that comes after that of initialize is ignored") {
  Rig rig(Revision::v2025_11_25);
  rig.server.on("server/discover", [&](const FakeRequest& probe) { rig.held.push_back(probe); });
  rig.client();
  rig.held[0].reply(discovered({"2026-07-28"}));
  rig.client().ping();
  CHECK(rig.client().revision() == Revision::v2025_11_25);
  CHECK(rig.diagnostics.empty());
}

TEST_CASE("a server that exits on the probe is started once more, with initialize alone") {
  Rig rig(Revision::v2025_03_26);
  rig.server.inject("server/discover", {.kind = Fault::Kind::crash, .times = 9});
  CHECK(rig.client().revision() == Revision::v2025_03_26);
  CHECK(rig.server.connections() == 2);

  Rig doomed(Revision::v2025_03_26);
  doomed.server.inject("server/discover", {Fault::Kind::crash}).inject("initialize", {Fault::Kind::crash});
  CHECK(thrown<ConnectionError>([&] { doomed.client(); }).facts().exit_code == 1);
  CHECK(doomed.server.connections() == 2);
}

TEST_CASE("-32022 that lists our revision earns exactly one more probe") {
  for (const std::size_t refusals : {1U, 9U}) {
    Rig rig;
    rig.server.on("server/discover", [&](const FakeRequest& probe) {
      if (rig.count("server/discover") > refusals) return probe.reply(discovered({"2026-07-28"}));
      probe.fail(-32022, "Unsupported", {{"supported", Json::array({"2026-07-28"})}});
    });
    if (refusals == 1) {
      CHECK(rig.client().revision() == Revision::v2026_07_28);
    } else {
      CHECK_THROWS_AS(rig.client(), VersionError);
    }
    CHECK(rig.count("server/discover") == 2);
    CHECK(rig.count("initialize") == 0);
  }
}

TEST_CASE("a server that refuses newer revisions is stepped down to, a bounded number of times") {
  Rig rig(Revision::v2025_03_26);
  std::string_view accepted = "2025-03-26";
  rig.server.on("initialize", [&](const FakeRequest& hello) {
    if (hello.params()["protocolVersion"] != accepted) return hello.fail(-32602, "Unsupported protocol version");
    hello.reply({{"protocolVersion", accepted}, {"capabilities", {}}});
  });
  accepted = "none";
  CHECK_THROWS_AS(rig.client(), RpcError);
  CHECK(offered_revisions(rig) == Names{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
  accepted = "2025-03-26";
  CHECK(rig.client().revision() == Revision::v2025_03_26);
}

TEST_CASE("no common revision gives both lists") {
  Rig future;
  future.server.reply("server/discover", discovered({"2030-01-01"}));
  const auto error = thrown<VersionError>([&] { future.client(); });
  CHECK(error.server_revisions() == Names{"2030-01-01"});
  CHECK(error.client_revisions().size() == all_revisions.size());

  Rig ancient(Revision::v2024_11_05);
  ancient.server.reply("initialize", {{"protocolVersion", "2024-10-07"}});
  CHECK(thrown<VersionError>([&] { ancient.client(); }).server_revisions() == Names{"2024-10-07"});

  Rig older(Revision::v2025_03_26);
  older.options.revision = Revision::v2025_11_25;
  CHECK(thrown<VersionError>([&] { older.client(); }).client_revisions() == Names{"2025-11-25"});
}

TEST_CASE("connecting has a time limit, and can be cancelled") {
  Rig rig(Revision::v2025_11_25);
  rig.server.on("initialize", [](const FakeRequest&) {});
  CHECK_THROWS_AS(rig.client(), TimeoutError);
  CHECK(rig.loop.elapsed() == 60s);

  auto connecting = rig.loop.connect_async(rig.endpoint);
  rig.loop.settle();
  connecting.cancel();
  CHECK_THROWS_AS(connecting.get(), CancelledError);
  CHECK(rig.count("notifications/cancelled") == 0);
}

}  // namespace
}  // namespace parley::test
