#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

TEST_CASE("fuzz saves its findings as a run file that fails") {
  const TempFolder folder;
  const std::string file = (folder / "findings.json").string();
  const Ended found = run_against_server({"fuzz", "liar", "--seed", "3", "--json", "--save", file});
  CHECK(found.code == 1);
  const Json report = Json::parse(found.out);
  CHECK(report["passed"] == false);
  CHECK(report["findings"][0]["tool"] == "liar");
  CHECK(report["findings"][0]["kind"] == "invalid_result");
  const Ended replayed = run_against_server({"run", file});
  CHECK(replayed.code == 1);
  CHECK_CONTAINS(replayed.out, "FAIL  liar: invalid_result");

  const Ended sound = run_against_server({"fuzz", "fail"});
  CHECK(sound.code == 0);
  CHECK_CONTAINS(sound.out, "and none succeeded");
}

}  // namespace
}  // namespace parley::test
