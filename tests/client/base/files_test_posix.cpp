#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "parley/files.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

using std::filesystem::perms;

auto files_in(const TempFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

TEST_CASE("a write that fails half way leaves the old file, and no draft") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{10, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const auto error = thrown<UsageError>([&] { replace_file(folder / "a", std::string(100, 'n')); });
  ::setrlimit(RLIMIT_FSIZE, &before);
  CHECK_CONTAINS(error.what(), "File too large");
  CHECK(read_whole_file(folder / "a") == "old");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("links are followed and permissions are kept") {
  const TempFolder folder;
  std::filesystem::create_symlink("real", folder / "link");
  replace_file(folder / "link", "one");
  permissions(folder / "real", perms{0640});
  replace_file(folder / "link", "two");
  CHECK(is_symlink(folder / "link"));
  CHECK(read_whole_file(folder / "real") == "two");
  CHECK(status(folder / "real").permissions() == perms{0640});
  replace_file(folder / "link", "three", {.owner_only = true});
  CHECK(status(folder / "real").permissions() == perms{0600});
}

TEST_CASE("a pipe is written to, not replaced") {
  const TempFolder folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_writable(folder / "pipe");
  auto reading = std::async(std::launch::async, [&] { return read_whole_file(folder / "pipe"); });
  replace_file(folder / "pipe", "through");
  CHECK(reading.get() == "through");
  CHECK(is_fifo(folder / "pipe"));
}

TEST_CASE("a path that cannot be used is named with its cause, and the check changes nothing") {
  const TempFolder folder;
  check_writable(folder / "new");
  CHECK(files_in(folder) == 0);
  std::filesystem::create_symlink("loop", folder / "loop");
  const auto refusal = [](const std::string& path) -> std::string {
    return thrown<UsageError>([&] { check_writable(path); }).what();
  };
  CHECK_CONTAINS(refusal(folder / "no/such"), "no/such\": No such file");
  CHECK_CONTAINS(refusal(folder.path()), "Is a directory");
  CHECK_CONTAINS(refusal(folder / "loop"), "symbolic links");
  CHECK_CONTAINS(thrown<UsageError>([&] { return read_whole_file(folder.path()); }).what(), "Is a directory");
  CHECK_CONTAINS(thrown<UsageError>([] { return read_whole_file("/dev/zero", 1); }).what(), "larger than 1 MiB");
}

}  // namespace
}  // namespace parley::test
