#include <malloc.h>
#include <sys/wait.h>

#include "tests/stress/scale.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

struct Usage {
  std::size_t heap = ::mallinfo2().uordblks + ::mallinfo2().hblkhd;
  std::ptrdiff_t descriptors = entries("/proc/self/fd");
  std::ptrdiff_t threads = entries("/proc/self/task");

  static std::ptrdiff_t entries(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
};

/// Runs a tenth of the rounds to warm up, and checks that the rest add nothing.
void check_flat(std::string_view what, int rounds, const std::function<void(int)>& round) {
  for (int index = 0; index < rounds / 10; ++index) round(index);
  const Usage before;
  for (int index = 0; index < rounds; ++index) round(index);
  const Usage after;
  MESSAGE(rounds, " ", what, ": heap ", before.heap, " -> ", after.heap, " bytes, descriptors ", before.descriptors,
          " -> ", after.descriptors, ", threads ", before.threads, " -> ", after.threads);
  // A loop that is in use holds a read buffer of 256 KiB and a pipe, and a busy machine makes the pool add a few
  // threads.
  CHECK(after.heap < before.heap + 384 * 1024);
  CHECK(after.descriptors <= before.descriptors + 2);
  CHECK(after.threads <= before.threads + 8);
}

TEST_CASE("calls leave memory, descriptors and threads flat") {
  const Client client = connect(spawn(program_path("test-stress-server")));
  int wrong = 0;
  check_flat("calls", scaled(10'000, 1'000'000), [&](int index) {
    const CallOptions options = index % 100 == 0 ? CallOptions{.on_progress = [](const Progress&) {}} : CallOptions{};
    wrong += client.tools().call("echo", {{"n", index}}, options).structured_content == Json{{"n", index}} ? 0 : 1;
  });
  CHECK(wrong == 0);
}

TEST_CASE("spawning and closing leaves them flat, and no process behind") {
  check_flat("spawns", scaled(60, 5000), [](int index) {
    const Client client =
        connect(spawn(program_path("test-stress-server"), std::vector<std::string>(index % 2 == 0 ? 0 : 1, "legacy")));
    const Subscription subscription = client.resources().subscribe("a:b", [](const ResourceUpdate&) {});
    static_cast<void>(client.tools().call_async("stall"));
  });
  CHECK(::waitpid(-1, nullptr, WNOHANG) == -1);
}

}  // namespace
}  // namespace parley::test
