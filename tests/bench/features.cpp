// Times the toolkit at one size and at ten times that. Its tools are those of the snapshot files given, dealt out again
// and again under new names.
//
//   bench-features SNAPSHOT...
#include <filesystem>
#include <parley/config.hpp>
#include <parley/diff.hpp>
#include <parley/generate.hpp>
#include <parley/hub.hpp>
#include <parley/model_apis.hpp>
#include <parley/token_store.hpp>
#include <random>

#include "measure.hpp"

namespace {

using bench::expect;
using parley::Json;
using parley::Snapshot;

/// Prepares for a size, and returns the work to time.
using Feature = std::function<std::function<void()>(std::size_t size)>;

double milliseconds_of(const std::function<void()>& work) {
  std::vector<double> times;
  while (times.size() < 3) {
    const auto start = bench::Clock::now();
    work();
    times.push_back(1e3 * bench::seconds_since(start));
  }
  std::ranges::sort(times);
  return times[1];
}

void time_feature(const char* name, std::size_t size, const Feature& feature) {
  const double small = milliseconds_of(feature(size));
  const double large = milliseconds_of(feature(10 * size));
  std::printf("| %-44s | %9zu | %9.2f | %9.1f |\n", name, size, small, large / small);
}

class Contracts {
 public:
  explicit Contracts(std::vector<parley::Tool> tools) : tools_(std::move(tools)) {}

  [[nodiscard]] Snapshot of(std::size_t size) const {
    Snapshot snapshot{.capabilities = {{"tools", {}}}};
    for (std::size_t index = 0; index < size; ++index) {
      parley::Tool& tool = snapshot.tools.emplace_back(tools_[index % tools_.size()]);
      tool.name += "_" + std::to_string(index);
      tool.meta = {};  // Which could hide it.
    }
    return snapshot;
  }

  /// One that is never started.
  [[nodiscard]] parley::HubServer stored_server(std::size_t number, std::size_t tools) const {
    const auto never = [](const auto& /*receiver*/, const auto& /*limits*/) {
      expect(false);
      return std::unique_ptr<parley::Transport>();
    };
    return {.name = "s" + std::to_string(number), .endpoint = {.open = never}, .snapshot = of(tools)};
  }

  [[nodiscard]] std::vector<parley::HubServer> stored_servers(std::size_t count) const {
    std::vector<parley::HubServer> servers;
    while (servers.size() < count) servers.push_back(stored_server(servers.size(), 200));
    return servers;
  }

 private:
  std::vector<parley::Tool> tools_;
};

std::string config_of(std::size_t size) {
  Json servers;
  for (std::size_t index = 0; index < size; ++index)
    servers.set("s" + std::to_string(index),
                {{"command", "npx"}, {"args", Json::array({"-y", "${PACKAGE:-a}"})}, {"env", {{"A", "b"}}}});
  return Json{{"mcpServers", servers}}.dump();
}

std::string prose_of(std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += "Line " + std::to_string(text.size()) + " of a \"log\", which holds no secret.\n";
  return text;
}

void time_contracts(const Contracts& contracts) {
  time_feature("read a snapshot, tools", 500, [&](std::size_t size) {
    return [size, text = contracts.of(size).dump()] { expect(Snapshot::parse(text).tools.size() == size); };
  });
  time_feature("generate a header, tools", 500, [&](std::size_t size) {
    return [size, contract = contracts.of(size)] { expect(generate_header(contract, {"n"}).methods == size); };
  });
  time_feature("diff two equal snapshots, tools", 500, [&](std::size_t size) {
    return [before = contracts.of(size), after = Snapshot::parse(contracts.of(size).dump())] {
      expect(diff(before, after).changes.empty());
    };
  });
}

void time_model_apis(const Contracts& contracts) {
  const auto converting = [&](auto convert) {
    return [&contracts, convert](std::size_t size) {
      return [convert, tools = contracts.of(size).tools] {
        for (const parley::Tool& tool : tools) expect(!convert(tool).empty());
      };
    };
  };
  time_feature("convert for OpenAI, strict, tools", 500,
               converting([](const auto& tool) { return parley::openai::tool(tool, {.strict = true}); }));
  time_feature("convert for Anthropic, tools", 500, converting(parley::anthropic::tool));
  time_feature("convert for Gemini, tools", 500, converting(parley::gemini::tool));
  time_feature("restore arguments, calls", 500, converting([](const auto& tool) {
                 return restore_arguments(tool, {{"owner", "o"}, {"x", 1}});
               }));
  time_feature("cap a result for a model, bytes", 1'000'000, [](std::size_t size) {
    return [result = parley::ToolResult{.content = {parley::TextContent{.text = prose_of(size)}}}] {
      expect(!parley::anthropic::tool_result("id", result).empty());
    };
  });
}

void time_hub(const Contracts& contracts) {
  time_feature("start a hub, stored servers of 200 tools", 5, [&](std::size_t size) {
    return [servers = contracts.stored_servers(size)] { parley::Hub(servers).wait(); };
  });
  time_feature("the same, and a first search", 5, [&](std::size_t size) {
    return [servers = contracts.stored_servers(size)] {
      const parley::Hub hub(servers);
      hub.wait();
      expect(hub.search("open a pull request").size() == 5);
    };
  });
  time_feature("a further search, tools", 1000, [&](std::size_t size) {
    const auto hub = std::make_shared<parley::Hub>(contracts.stored_servers(size / 200));
    hub->wait();
    return [hub] { expect(hub->search("list the open issues of a repository that have a label").size() == 5); };
  });
  time_feature("copy a hub's catalogue, tools", 1000, [&](std::size_t size) {
    const auto hub = std::make_shared<parley::Hub>(contracts.stored_servers(size / 200));
    hub->wait();
    return [hub, size] { expect(hub->tools().size() == size); };
  });
  time_feature("add to a hub one by one, servers", 100, [&](std::size_t size) {
    return [&contracts, size] {
      parley::Hub hub(std::vector<parley::HubServer>{});
      for (std::size_t number = 0; number < size; ++number) hub.add(contracts.stored_server(number, 5));
      hub.wait();
    };
  });
  time_feature("read a config, servers", 100, [](std::size_t size) {
    return [size, text = config_of(size)] { expect(parley::parse_config(text).servers.size() == size); };
  });
}

void time_secrets() {
  time_feature("redact with 20 secrets, bytes", 1'000'000, [](std::size_t size) {
    const parley::Secrets secrets;
    for (int number = 0; number < 20; ++number) secrets.add("key-" + std::to_string(number * 7919) + "-abcdefgh");
    return [secrets, text = prose_of(size)] { expect(secrets.redact(text).size() == text.size()); };
  });
  const auto folder =
      std::filesystem::temp_directory_path() / ("parley-bench-" + std::to_string(std::random_device()()));
  time_feature("load and save a token, entries in the file", 10, [&](std::size_t size) {
    const auto store = parley::file_token_store(folder / "tokens.json");
    for (std::size_t number = 0; number < size; ++number)
      store->save({"i", std::to_string(number)}, {.access_token = std::string(1000, 'a')});
    return [store] { store->save({"i", "0"}, store->load({"i", "0"}).value()); };
  });
  std::filesystem::remove_all(folder);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<parley::Tool> tools;
  for (int index = 1; index < argc; ++index)
    for (parley::Tool& tool : Snapshot::load(argv[index]).tools) tools.push_back(std::move(tool));
  if (tools.empty()) return 2;
  const Contracts contracts(std::move(tools));
  std::printf("| %-44s | %9s | %9s | %9s |\n", "Feature, and what its size counts", "Size", "ms", "× at 10×");
  time_contracts(contracts);
  time_model_apis(contracts);
  time_hub(contracts);
  time_secrets();
}
