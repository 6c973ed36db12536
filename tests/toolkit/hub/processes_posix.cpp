// A hub of real processes.
#include <signal.h>

#include <algorithm>

#include "parley/config.hpp"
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
  Events<std::string> writers;
  HubOptions options = watch.options();
  options.patience = Duration(300);
  options.on_stderr = [&](std::string_view server, std::string_view) { writers.add(std::string(server)); };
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
  CHECK(hub.status("crashing").problem.find('\n') == std::string::npos);
  CHECK(writers.wait() == "crashing");

  const int hanging = std::stoi(read_file(pid_file));
  CHECK(kill(hanging, 0) == 0);
  hub.close();
  CHECK(kill(hanging, 0) == -1);
}

/// A config entry for the sample server.
Json sample_entry(Json more = {}) { return more.set("command", program_path("sample-server")); }

Config config_of(const Json& servers) { return parse_config(Json{{"mcpServers", servers}}.dump()); }

TEST_CASE("apply touches only what changed") {
  const Json changed = {{"env", {{"MODE", "new"}}}};
  Names prepared;
  Hub hub(config_of({{"same", sample_entry()},
                     {"edited", sample_entry()},
                     {"gone", sample_entry()},
                     {"paused", sample_entry()},
                     {"off", sample_entry({{"disabled", true}})}}),
          {.patience = long_patience, .prepare = [&](const HubServer& server) { prepared.push_back(server.name); }});
  hub.add({"own", server_with("own", {"x"}).endpoint()});
  hub.disable("paused");
  hub.wait();
  CHECK(hub.status("off").state == ServerState::disabled);
  thrown<UsageError>([&] { hub.enable("off"); });
  const auto same = hub.client("same");
  const auto edited = hub.client("edited");

  prepared.clear();
  hub.apply(config_of({{"new", sample_entry()},
                       {"off", sample_entry()},
                       {"edited", sample_entry(changed)},
                       {"paused", sample_entry(changed)},
                       {"same", sample_entry({{"note", "ignored"}})},
                       {"faulty", {{"command", 7}}}}));
  CHECK(prepared == Names{"new", "off", "edited", "paused", "faulty"});
  hub.wait();
  Names states;
  for (const ServerStatus& server : hub.status())
    states.push_back(server.name + " " + std::string(to_string(server.state)));
  CHECK(states ==
        Names{"same ready", "edited ready", "paused disabled", "off ready", "own ready", "new ready", "faulty failed"});
  CHECK(hub.client("same") == same);
  CHECK((same->connected() && !edited->connected()));

  thrown<UsageError>([&] { hub.apply(config_of({{"own", sample_entry()}})); });
  CHECK(hub.status().size() == states.size());
}

TEST_CASE("a config entry's timeout holds") {
  const std::string text =
      "[mcp_servers.mute]\ncommand = 'sh'\nargs = ['-c', 'cat >/dev/null']\nstartup_timeout_sec = 0.05";
  const Hub hub(parse_config(text, {.host = ConfigHost::codex}), {.patience = long_patience});
  hub.wait();
  CHECK_CONTAINS(hub.status("mute").problem, "50 ms");
}

TEST_CASE("a server that is replaced has exited before its successor starts") {
  const TempFolder folder;
  const char* script = R"(mkdir "$0" && "$1" && sleep 0.1 && rmdir "$0")";
  Hub hub = ready_hub({{"s", spawn("sh", {"-c", script, (folder / "lock").string(), program_path("sample-server")})}});
  hub.disable("s");
  hub.enable("s");
  hub.wait();
  CHECK(hub.status("s").state == ServerState::ready);
}

}  // namespace
}  // namespace parley::test
