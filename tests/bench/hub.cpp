// Times a hub of stored servers: how soon it is ready, and a search of its tools. The tools are those of the snapshot
// files given, dealt out again and again under new names.
//
//   bench-hub SNAPSHOT...
#include <parley/hub.hpp>

#include "measure.hpp"

namespace {

constexpr std::size_t server_count = 50;
constexpr std::size_t tools_per_server = 200;

double milliseconds_of(auto action) {
  const auto start = bench::Clock::now();
  action();
  return 1e3 * bench::seconds_since(start);
}

double quantile(std::vector<double> times, std::size_t percent) {
  std::ranges::sort(times);
  return times[times.size() * percent / 100];
}

std::vector<parley::HubServer> stored_servers(const std::vector<parley::Tool>& tools) {
  const auto never = [](const std::shared_ptr<parley::Receiver>&, const parley::Limits&) {
    bench::expect(false);
    return std::unique_ptr<parley::Transport>();
  };
  std::vector<parley::HubServer> servers;
  for (std::size_t number = 0; number < server_count; ++number) {
    parley::Snapshot snapshot;
    for (std::size_t index = 0; index < tools_per_server; ++index) {
      snapshot.tools.push_back(tools[(number + index) % tools.size()]);
      snapshot.tools.back().name += "_" + std::to_string(index);
      snapshot.tools.back().meta = {};  // Which could hide it.
    }
    servers.push_back(
        {.name = "s" + std::to_string(number), .endpoint = {.open = never}, .snapshot = std::move(snapshot)});
  }
  return servers;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<parley::Tool> tools;
  for (int index = 1; index < argc; ++index)
    for (parley::Tool& tool : parley::Snapshot::load(argv[index]).tools) tools.push_back(std::move(tool));
  if (tools.empty()) return 2;

  std::optional<parley::Hub> hub;
  std::vector<double> starts;
  for (int round = 0; round < 11; ++round) {
    hub.reset();
    auto servers = stored_servers(tools);
    starts.push_back(milliseconds_of([&] { hub.emplace(std::move(servers)).wait(); }));
  }
  bench::report("tools", static_cast<double>(hub->tools().size()));
  bench::report("ready_ms", quantile(starts, 50));

  // Each description is a query that has an answer, and is longer than most that a model writes.
  const auto search = [&](const parley::Tool& tool) {
    const std::string query = tool.description.value_or(tool.name).substr(0, 60);
    return milliseconds_of([&] { bench::expect(hub->search(query, 5).size() == 5); });
  };
  bench::report("first_search_ms", search(tools.front()));
  std::vector<double> searches;
  for (std::size_t round = 0; round < 2000; ++round) searches.push_back(search(tools[round % tools.size()]));
  bench::report("search_p50_ms", quantile(searches, 50));
  bench::report("search_p99_ms", quantile(searches, 99));
}
