#include <random>
#include <thread>

#include "parley/dial.hpp"
#include "tests/stress/scale.hpp"
#include "tests/support/paths.hpp"
#include "tests/transports/http/mock_http.hpp"

namespace parley::test {
namespace {

using namespace std::chrono_literals;

/// Over HTTP, the same tools as programs/server.cpp.
void misbehave(Visit& visit) {
  const Json& params = visit.message["params"];
  const Json& tool = params["name"];
  const auto notify = [&](const std::string& method, const Json& more) {
    visit.event({{"jsonrpc", "2.0"}, {"method", "notifications/" + method}, {"params", more}});
  };
  if (visit.what() == "subscriptions/listen") {
    visit.open_events();
    notify("subscriptions/acknowledged",
           Json(params).set("_meta", {{"io.modelcontextprotocol/subscriptionId", visit.message["id"]}}));
    return visit.message["id"].as_int() % 2 == 0 ? visit.hang() : visit.drop();
  }
  if (visit.what().starts_with("resources/")) return visit.result({});
  if (visit.what() != "tools/call") return;
  if (tool == "stall" || tool == "deaf") return visit.hang();
  if (tool == "die")
    return visit.header("mcp-session-id").empty() || params["arguments"]["n"].as_int() % 2 == 0 ? visit.drop()
                                                                                                : visit.reply(404);
  const Json result = {{"structuredContent", params["arguments"]}};
  if (tool != "flood") return visit.result(result);
  visit.open_events();
  for (int count = 0; count < 100; ++count)
    notify("progress", {{"progressToken", params["_meta"]["progressToken"]}, {"progress", count}});
  visit.event(visit.response(result));
  visit.end_events();
}

/// Clients that threads use, close and replace at random, and the tally of their calls.
class Chaos {
 public:
  explicit Chaos(std::vector<Endpoint> endpoints) : endpoints_(std::move(endpoints)), clients_(endpoints_.size()) {}

  void run(unsigned seed, int steps) {
    std::mt19937 random(seed);
    Subscription held;
    for (int step = 0; step < steps; ++step) {
      const std::size_t slot = random() % clients_.size();
      try {
        act(*client_in(slot), slot, random, held);
      } catch (const Error&) {
      }
    }
  }

  void check() {
    for (std::size_t slot = 0; slot < clients_.size(); ++slot) close(slot);
    ended_.wait(started_);
    std::vector<int> numbers = ended_.all();
    std::ranges::sort(numbers);
    MESSAGE(started_.load(), " calls, of which ", right_.load(), " got their result");
    CHECK(numbers.size() == started_);
    CHECK(std::ranges::adjacent_find(numbers) == numbers.end());
    CHECK(wrong_ == 0);
    CHECK(right_ > started_ / 10);
  }

 private:
  std::shared_ptr<Client> client_in(std::size_t slot) {
    std::unique_lock lock(mutex_);
    if (clients_[slot]) return clients_[slot];
    lock.unlock();
    const auto roots = [this, slot, turn = std::make_shared<std::atomic<int>>()](const RootsRequest&) {
      if (++*turn % 8 == 0) close(slot);
      return std::vector<Root>();
    };
    auto client = std::make_shared<Client>(connect(
        endpoints_[slot],
        {.handlers = {.roots = roots}, .timeout = 300ms, .restart = true, .on_diagnostic = [](const Diagnostic&) {}}));
    lock.lock();
    if (!clients_[slot]) clients_[slot] = client;
    return client;
  }

  void close(std::size_t slot) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Client> client = std::move(clients_[slot]);
    lock.unlock();
    if (client) client->close();
  }

  void act(const Client& client, std::size_t slot, std::mt19937& random, Subscription& held) {
    const auto roll = random() % 100;
    if (roll < 2) return close(slot);
    if (roll < 3) return client.reconnect_async().then([](const auto&) {});
    if (roll < 10) return void(held = client.resources().subscribe("a:b", [](const ResourceUpdate&) {}));
    const std::string_view tool = roll < 12   ? "die"
                                  : roll < 13 ? "deaf"
                                  : roll < 18 ? "stall"
                                  : roll < 22 ? "flood"
                                  : roll < 30 ? "ask"
                                              : "echo";
    const int number = ++numbers_;
    const Json arguments = {{"n", number}, {"padding", std::string(random() % 20 == 0 ? 200'000 : 0, 'x')}};
    auto call = client.tools().call_async(tool, arguments, {.on_progress = [](const Progress&) {}});
    ++started_;
    if (random() % 8 == 0) call.cancel();
    if (random() % 2 == 0) return tally(number, arguments, call);
    call.then([this, number, arguments](Outcome<ToolResult> outcome) { tally(number, arguments, outcome); });
  }

  void tally(int number, const Json& arguments, auto& source) {
    try {
      ++(source.get().structured_content == arguments ? right_ : wrong_);
    } catch (const Error&) {
    } catch (...) {
      ++wrong_;
    }
    ended_.add(number);
  }

  std::vector<Endpoint> endpoints_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Client>> clients_;
  Events<int> ended_;
  std::atomic<int> numbers_ = 0;
  std::atomic<std::size_t> started_ = 0;
  std::atomic<std::size_t> right_ = 0;
  std::atomic<std::size_t> wrong_ = 0;
};

void run_chaos(const Endpoint& modern, const Endpoint& legacy) {
  Chaos chaos({modern, modern, legacy, legacy});
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 16; ++seed)
    threads.emplace_back([&chaos, seed] { chaos.run(seed, scaled(50, 1000)); });
  threads.clear();
  chaos.check();
}

TEST_CASE("under chaos on stdio, every call ends once, with its own result or a typed error") {
  const std::string server = program_path("test-stress-server");
  run_chaos(spawn(server, {}, {.grace = 50ms}), spawn(server, {"legacy"}, {.grace = 50ms}));
}

TEST_CASE("the same over HTTP") {
  const auto declaring = [](std::string_view greeting, const Json& result) {
    return [=](Visit& visit) {
      if (visit.what() != greeting) return misbehave(visit);
      const Json capabilities = {{"tools", {}}, {"resources", {{"subscribe", true}}}};
      visit.result(Json(result).set("capabilities", capabilities),
                   greeting == "initialize" ? "Mcp-Session-Id: s\r\n" : "");
    };
  };
  const MockHttp modern(Era::modern,
                        declaring("server/discover", {{"supportedVersions", Json::array({"2026-07-28"})}}));
  const MockHttp legacy(Era::legacy, declaring("initialize", {{"protocolVersion", "2025-11-25"}}));
  run_chaos(dial(modern.url()), dial(legacy.url()));
}

}  // namespace
}  // namespace parley::test
