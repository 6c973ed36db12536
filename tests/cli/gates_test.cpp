#include "tests/cli/command.hpp"

namespace parley::test {

TEST_CASE("diff takes waivers from the command line and from a file, and reports a stale one") {
  const TempFolder folder;
  const std::string contract = folder / "contract.json";
  const std::string waivers = folder / "accept.json";
  CHECK(run_against_server({"snapshot", "-o", contract}).code == 0);
  write_file(waivers, R"({"parleyAccept": 1, "changes": [{"id": "tools.old", "reason": "unused"}]})");
  const Words changed{"", "changed"};
  CHECK(run_against_server({"diff", contract, "--accept", "tools.old"}, changed).code == 0);
  CHECK_CONTAINS(run_against_server({"diff", contract, "--accept", "tools.old=a=b"}, changed).out, "was removed (a=b)");

  const Ended accepted =
      run_against_server({"diff", contract, "--accept-file", waivers, "--format", "markdown"}, changed);
  CHECK(accepted.code == 0);
  CHECK_CONTAINS(accepted.out, "**Accepted:** unused");
  const Ended stale =
      run_against_server({"diff", contract, "--accept", R"(resources["a:b?c=d"]=gone)", "--json"}, changed);
  CHECK(stale.code == 1);
  CHECK(Json::parse(stale.out)["staleWaivers"][0]["reason"] == "gone");
  CHECK_CONTAINS(stale.err, R"(resources["a:b?c=d"] is stale)");
  CHECK(run_parley({"diff", contract, contract, "--format", "html"}).code == 2);
}

TEST_CASE("check takes a waiver") {
  CHECK(run_against_server({"check", "--call", "liar", "--accept", "invalid_result:tools.liar=on purpose"}).code == 0);
  CHECK(run_against_server({"check", "--call", "liar", "--accept", "invalid_result:tools.echo"}).code == 1);
}

TEST_CASE("two files and a live server give the same diff") {
  const TempFolder folder;
  const std::string before = folder / "before.json";
  const std::string after = folder / "after.json";
  const std::string both_eras = folder / "both-eras.json";
  CHECK(run_against_server({"snapshot", "-o", before}, {"2025-06-18"}).code == 0);
  write_file(both_eras,
             Json::parse(read_file(before)).set("revision", "2026-07-28").set("oldestRevision", "2025-03-26").dump());

  const std::string server = program_path("cli-test-server");
  const std::vector<std::pair<Words, int>> releases = {{{server, "2025-11-25"}, 0},
                                                       {{server, "2026-07-28"}, 1},
                                                       {{server, "2024-11-05"}, 1},
                                                       {{program_path("parley"), "serve", both_eras}, 0}};
  for (const auto& release : releases) {
    const auto run_on_release = [&](Words words) {
      words.emplace_back("--");
      words.insert(words.end(), release.first.begin(), release.first.end());
      return run_parley(words);
    };
    CHECK(run_on_release({"snapshot", "-o", after}).code == 0);
    const Ended live = run_on_release({"diff", before});
    CHECK_MESSAGE(live.code == release.second, live.out, live.err);
    CHECK(run_parley({"diff", before, after}).out == live.out);
  }
}

}  // namespace parley::test
