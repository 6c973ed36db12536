#include <atomic>
#include <deque>
#include <latch>
#include <parley/hub.hpp>
#include <thread>

#include "workloads.hpp"

namespace bench {
namespace {

using parley::Client;
using parley::Json;
using parley::ToolResult;

constexpr int in_flight = 64;
constexpr int calls_a_step = 6400;

Json arguments_for(const Task& task) {
  return task.tool == "echo" ? Json{{"message", "hello"}} : Json{{"n", task.size}};
}

parley::Call<ToolResult> start_call(const Client& client, const Task& task) {
  return client.tools().call_async(task.tool, arguments_for(task));
}

int checked(const ToolResult& result, const Task& task) {
  const parley::Content& block = result.content.at(0);
  if (const auto* image = std::get_if<parley::ImageContent>(&block)) {
    expect(image->bytes().size() == task.size / 4 * 3);
  } else if (result.structured_content) {
    expect((*result.structured_content)["rows"].size() == task.size);
  } else {
    const std::string& text = std::get<parley::TextContent>(block).text;
    expect(text == "hello" || text.size() == task.size);
  }
  return 1;
}

void one_at_a_time(const Task& task) {
  const Client client = connect_to(task);
  measure(task, [&] { return checked(client.tools().call(task.tool, arguments_for(task)), task); });
}

void with_validation(const Task& task) {
  const Client client = connect_to(task);
  client.tools().list();
  measure(task, [&] { return checked(client.tools().call(task.tool, arguments_for(task)), task); });
}

void in_a_window(const Task& task) {
  const Client client = connect_to(task);
  std::deque<parley::Call<ToolResult>> calls;
  measure(task, [&] {
    for (int sent = 0; sent < calls_a_step || !calls.empty(); calls.pop_front()) {
      for (; sent < calls_a_step && calls.size() < in_flight; ++sent) calls.push_back(start_call(client, task));
      checked(calls.front().get(), task);
    }
    return calls_a_step;
  });
}

void chain_callbacks(const Client& client, const Task& task, int left, std::latch& done) {
  if (left == 0) {
    done.count_down();
    return;
  }
  start_call(client, task).then([&, left](parley::Outcome<ToolResult> outcome) {
    chain_callbacks(client, task, left - checked(outcome.get(), task), done);
  });
}

struct Chain {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Chain get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Chain chain_awaits(const Client& client, const Task& task, int left, std::latch& done) {
  while (left != 0) {
    auto call = start_call(client, task);
    const ToolResult result = co_await call;
    left -= checked(result, task);
  }
  done.count_down();
}

/// `size` chains, each of which makes its next call when the last one ends.
template <auto StartChain>
void in_chains(const Task& task) {
  const Client client = connect_to(task);
  const auto chains = static_cast<int>(task.size);
  measure(task, [&] {
    std::latch done(chains);
    for (int chain = 0; chain < chains; ++chain) StartChain(client, task, calls_a_step / chains, done);
    done.wait();
    return calls_a_step;
  });
}

void on_threads(const Task& task) {
  const Client client = connect_to(task);
  measure(task, [&] {
    std::vector<std::jthread> threads(task.size);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (std::size_t call = 0; call < calls_a_step / task.size; ++call)
          checked(start_call(client, task).get(), task);
      });
    return calls_a_step;
  });
}

/// Small calls on one connection, while another thread fetches large results on a second.
void beside_large(const Task& task) {
  const Client small = connect_to(task);
  const Client large = connect_to(task);
  const std::jthread fetcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) checked(start_call(large, task).get(), task);
  });
  measure(task, [&] { return checked(small.tools().call("echo", {{"message", "hello"}}), task); });
}

/// Large calls on several connections at once, from a thread for each or in a chain of callbacks for each.
template <int Connections, bool OnThreads>
void side_by_side(const Task& task) {
  constexpr int calls = 50;
  std::vector<Client> clients;
  while (clients.size() < Connections) clients.push_back(connect_to(task));
  measure(task, [&] {
    std::latch done(Connections);
    std::vector<std::jthread> threads;
    for (const Client& client : clients) {
      if (OnThreads) {
        threads.emplace_back([&] {
          for (int call = 0; call < calls; ++call) checked(start_call(client, task).get(), task);
          done.count_down();
        });
      } else {
        chain_callbacks(client, task, calls, done);
      }
    }
    done.wait();
    return calls * Connections;
  });
}

/// One call and its callback, while another client works off a long queue of slow callbacks.
void beside_callbacks(const Task& task) {
  std::atomic<bool> over = false;
  const Client quiet = connect_to(task);
  const Client busy = connect_to(task);
  for (std::size_t call = 0; call < task.size; ++call) {
    start_call(busy, task).then([&](const auto& /*outcome*/) {
      for (const auto start = Clock::now(); !over && seconds_since(start) < 0.0008;) continue;
    });
  }
  measure(task, [&] {
    std::latch done(1);
    chain_callbacks(quiet, task, 1, done);
    done.wait();
    return 1;
  });
  over = true;
}

void in_a_burst(const Task& task) {
  const Client client = connect_to(task);
  measure(task, [&] {
    std::vector<parley::Call<ToolResult>> calls;
    while (calls.size() < task.size) calls.push_back(start_call(client, task));
    for (auto& call : calls) checked(call.get(), task);
    return task.size;
  });
}

void uploading(const Task& task) {
  const Client client = connect_to(task);
  const std::string text(task.size, 'x');
  measure(task, [&] { return checked(client.tools().call("echo", {{"message", text}}), task); });
}

struct Row {
  std::int64_t id = 0;
  std::string name;
  double price = 0;
  bool active = false;
  std::vector<std::string> tags;
  void fields(auto& field) {
    field("id", id);
    field("name", name);
    field("price", price);
    field("active", active);
    field("tags", tags);
  }
};
struct Table {
  std::vector<Row> rows;
  void fields(auto& field) { field("rows", rows); }
};

void typed(const Task& task) {
  const Client client = connect_to(task);
  measure(task, [&] {
    expect(client.tools().call<Table>("rows", {{"n", task.size}}).rows.size() == task.size);
    return 1;
  });
}

void through_a_hub(const Task& task) {
  std::vector<parley::HubServer> servers;
  while (servers.size() < 10) servers.push_back({"s" + std::to_string(servers.size()), endpoint_of(task)});
  const parley::Hub hub(servers);
  hub.wait();
  measure(task, [&] { return checked(hub.call("s7__echo", {{"message", "hello"}}), task); });
}

void connecting(const Task& task) {
  measure(task, [&] { return checked(connect_to(task).tools().call("echo", {{"message", "hello"}}), task); });
}

void flooded(const Task& task) {
  const Client client = connect_to(task);
  std::atomic<std::size_t> heard = 0;
  const auto count = [&](const auto&) {
    if (++heard == task.size) heard.notify_one();
  };
  const parley::Subscription log = client.logging().watch(count);
  measure(task, [&] {
    checked(client.tools().call(task.tool, arguments_for(task), {.on_progress = count}), task);
    for (std::size_t so_far = heard; so_far != task.size; so_far = heard) heard.wait(so_far);
    return heard.exchange(0);
  });
}

}  // namespace

Workloads call_workloads() {
  return {{"call", one_at_a_time},
          {"validate", with_validation},
          {"window", in_a_window},
          {"then", in_chains<chain_callbacks>},
          {"await", in_chains<chain_awaits>},
          {"threads", on_threads},
          {"beside", beside_large},
          {"apart_1", side_by_side<1, true>},
          {"apart_2", side_by_side<2, true>},
          {"apart_then_1", side_by_side<1, false>},
          {"apart_then_2", side_by_side<2, false>},
          {"rival", beside_callbacks},
          {"burst", in_a_burst},
          {"upload", uploading},
          {"typed", typed},
          {"hub", through_a_hub},
          {"connect", connecting},
          {"flood", flooded}};
}

}  // namespace bench
