#include <malloc.h>
#include <sys/resource.h>

#include <ctime>
#include <parley/diff.hpp>
#include <parley/snapshot.hpp>
#include <thread>

#include "workloads.hpp"

namespace bench {
namespace {

using parley::Json;

void listing_tools(const Task& task) {
  const parley::Client client = connect_to(task);
  measure(task, [&] {
    expect(client.tools().list().size() == task.size);
    return 1;
  });
}

void listing_pages(const Task& task) {
  const parley::Client client = connect_to(task);
  measure(task, [&] {
    expect(client.resources().list().size() == task.size);
    return 1;
  });
}

void building_json(const Task& task) {
  measure(task, [&] {
    Json rows = Json::array();
    for (std::size_t id = 0; id < task.size; ++id)
      rows.push_back({{"id", id}, {"name", "an item"}, {"price", 9.25}, {"tags", Json::array({"a", "b"})}});
    expect(rows.dump().size() > task.size);
    return 1;
  });
}

void looking_up(const Task& task) {
  std::vector<std::string> keys;
  Json built;
  while (keys.size() < task.size) built.set(keys.emplace_back("key-" + std::to_string(keys.size())), 1);
  const std::string text = built.dump();
  measure(task, [&] {
    const Json wide = Json::parse(text);
    std::uint64_t sum = 0;
    for (const std::string& key : keys) sum += wide[key].as_uint();
    expect(sum == task.size);
    return 1;
  });
}

void diffing(const Task& task) {
  const parley::Snapshot before = snapshot(connect_to(task));
  parley::Snapshot after = parley::Snapshot::parse(before.dump());
  for (parley::Tool& tool : after.tools) tool.input_schema.set("required", Json::array({"n"}));
  measure(task, [&] {
    expect(diff(before, after).changes.size() == task.size);
    return 1;
  });
}

double heap_kib() {
  const struct mallinfo2 heap = ::mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1024;
}

void idling(const Task& task) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  std::vector<parley::Client> clients;
  clients.reserve(task.size + 1);
  const auto add_client = [&] { clients.emplace_back(connect_to(task)).tools().call("echo"); };
  const auto come_to_rest = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  add_client();
  come_to_rest();
  const double heap = heap_kib();
  const double threads = process_status("Threads:");
  while (clients.size() <= task.size) add_client();
  come_to_rest();
  report("kib_each", (heap_kib() - heap) / static_cast<double>(task.size));
  report("extra_threads", process_status("Threads:") - threads);

  const std::clock_t cpu = std::clock();
  std::this_thread::sleep_for(std::chrono::duration<double>(task.seconds));
  report("cpu_ms", static_cast<double>(std::clock() - cpu) * 1000 / CLOCKS_PER_SEC);

  const double before_large = heap_kib();
  clients[0].tools().call("text", {{"n", 16 << 20}, {"padding", std::string(16 << 20, 'x')}});
  report("kept_kib", heap_kib() - before_large);
}

}  // namespace

Workloads other_workloads() {
  return {{"list", listing_tools}, {"pages", listing_pages}, {"build", building_json},
          {"lookup", looking_up},  {"diff", diffing},        {"idle", idling}};
}

}  // namespace bench
