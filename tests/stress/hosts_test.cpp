#include <cstdlib>

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sanitized.hpp"

namespace parley::test {
namespace {

bool works_in_host(const std::string& peculiarity, const std::string& before = "") {
  const std::string command = before + " '" + program_path("test-stress-host") + "' '" +
                              program_path("test-stress-server") + "' " + peculiarity;
  return std::system(command.c_str()) == 0;
}

TEST_CASE("hosts that ignore SIGCHLD, have no pidfd, or closed their standard streams") {
  CHECK(works_in_host("ignores-sigchld"));
  CHECK(works_in_host("no-pidfd"));
  CHECK(works_in_host("no-pidfd-and-ignores-sigchld"));
  CHECK(works_in_host("closed-streams"));
}

TEST_CASE("a host with a decimal comma") {
  const TempFolder locales;
  const std::string folder = "'" + locales.path().string() + "'";
  // The C library never frees what it reads from LOCPATH.
  CHECK(works_in_host("decimal-comma", "localedef -i de_DE -f UTF-8 " + folder +
                                           "/de_DE.UTF-8 && ASAN_OPTIONS=detect_leaks=0 LOCPATH=" + folder));
}

TEST_CASE("a host that exits with clients open and calls in flight") {
  for (int run = 0; run < 3; ++run) CHECK(works_in_host("exits"));
}

TEST_CASE("a host that blocks a signal after connecting, to wait for it") { CHECK(works_in_host("sigwait")); }

TEST_CASE("a forked child leaves what it inherited alone, and can connect afresh" * doctest::skip(sanitized)) {
  CHECK(works_in_host("forks"));
  CHECK(works_in_host("forks-and-connects"));
}

TEST_CASE("a plugin is unloaded, and leaves no thread or descriptor") {
  const std::string command = "'" + program_path("test-stress-plugin-host") + "' '" +
                              program_path("test-stress-plugin.so") + "' '" + program_path("test-stress-server") + "'";
  CHECK(std::system(command.c_str()) == 0);
}

// A sanitizer reserves terabytes, so it cannot run under a cap.
TEST_CASE("the default limits are refused within 1 GiB, and running out of memory fails only the call" *
          doctest::skip(sanitized)) {
  CHECK(works_in_host("capped"));
  CHECK(works_in_host("starved"));
}

}  // namespace
}  // namespace parley::test
