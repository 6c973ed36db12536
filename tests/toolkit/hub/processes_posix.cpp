// A hub of real processes.
#include <signal.h>

#include <algorithm>

#include "tests/support/paths.hpp"
#include "tests/toolkit/hub/hubs.hpp"

namespace parley::test {
namespace {

TEST_CASE("of 50 servers, 47 are served while one hangs, one is missing and one crashes") {
  const TempFolder folder;
  const std::string pid_file = (folder / "pid").string();
  std::vector<HubServer> list{
      {"hanging", spawn("sh", {"-c", R"(echo $$ > "$0"; exec sleep 300)", pid_file}, {.grace = Duration(10)})},
      {"missing", spawn("no-such-program")},
      {"crashing", spawn("sh", {"-c", "echo out of cheese >&2; exit 3"})}};
  for (std::size_t n = 0; n < 47; ++n) {
    const std::string revision(to_string(all_revisions[n % all_revisions.size()]));
    list.push_back({"s" + std::to_string(n), spawn(program_path("sample-server"), {revision})});
  }
  HubWatch watch;
  HubOptions options = watch.options();
  options.patience = Duration(300);
  const Hub hub(list, options);
  hub.wait();
  watch.until([&] { return std::ranges::count(hub.status(), ServerState::ready, &ServerStatus::state) == 47; });
  watch.until([&] { return hub.status("crashing").state == ServerState::failed; });

  std::vector<Call<ToolResult>> sums;
  sums.reserve(47);
  for (int n = 0; n < 47; ++n) sums.push_back(hub.call_async("s" + std::to_string(n) + "__add", {{"a", n}, {"b", 0}}));
  for (std::size_t n = 0; n < 47; ++n) CHECK(sums[n].get().text() == std::to_string(n));
  CHECK(hub.resources().size() == 47);
  CHECK(hub.status("hanging").state == ServerState::slow);
  CHECK_CONTAINS(hub.status("hanging").problem, "has not answered");
  CHECK_CONTAINS(hub.status("missing").problem, "no-such-program");
  CHECK_CONTAINS(
      thrown<ConnectionError>([&] { std::rethrow_exception(hub.status("crashing").error); }).facts().stderr_tail,
      "out of cheese");

  const int hanging = std::stoi(read_file(pid_file));
  CHECK(kill(hanging, 0) == 0);
  hub.close();
  CHECK(kill(hanging, 0) == -1);
}

}  // namespace
}  // namespace parley::test
