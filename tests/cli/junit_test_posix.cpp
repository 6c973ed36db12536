#include "tests/cli/command.hpp"

namespace parley::test {
namespace {

/// Reads a report with a real XML parser, and returns the value of an XPath expression.
std::string from_report(const std::filesystem::path& report, const std::string& expression) {
  const Ended parsed = Process({"xmllint", "--xpath", expression, report}).finish();
  CHECK_MESSAGE(parsed.code == 0, parsed.err);
  return parsed.out.substr(0, parsed.out.find('\n'));
}

TEST_CASE("JUnit reports are well-formed whatever the server sends") {
  const TempFolder folder;
  const auto report = folder / "report.xml";
  CHECK(run_against_server({"snapshot", "-o", folder / "old.json"}, {"", "hostile"}).code == 0);
  CHECK(run_against_server({"diff", folder / "old.json", "--junit", report}).code == 1);
  CHECK_CONTAINS(from_report(report, "string(//testcase[failure]/@name)"), "<&\\\"]]>");
  CHECK(run_against_server({"check", "--junit", report}, {"", "hostile"}).code == 1);
  CHECK(from_report(report, "concat(count(//failure), ' ', count(//skipped), ' ', /testsuites/@failures)") == "1 8 1");

  write_file(folder / "steps.json",
             R"([{"call": "refuse"}, {"call": "awkward", "expect": {"text": ""}}, {"call": "echo"}])");
  CHECK(run_against_server({"run", folder / "steps.json", "--junit", report}).code == 1);
  CHECK(from_report(report, "concat(count(//failure), ' ', count(//testcase))") == "2 3");
  std::filesystem::remove(report);
  CHECK(run_parley({"check", "--junit", report, "--", "sh", "-c", "printf '\\377\\0<' >&2"}).code == 4);
  CHECK(from_report(report, "count(//error)") == "1");
}

}  // namespace
}  // namespace parley::test
