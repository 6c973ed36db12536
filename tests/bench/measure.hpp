#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

/// The command line that every benchmark client takes: SERVER|URL SHAPE TOOL SIZE SECONDS.
struct Task {
  std::string target;
  std::string shape;
  std::string tool;
  std::size_t size = 0;
  double seconds = 0;

  Task(int argc, char** argv) {
    if (argc != 6) std::exit(2);
    target = argv[1];
    shape = argv[2];
    tool = argv[3];
    size = std::strtoul(argv[4], nullptr, 10);
    seconds = std::strtod(argv[5], nullptr);
  }
  [[nodiscard]] bool is_http() const { return target.starts_with("http"); }
};

inline void expect(bool holds) {
  if (holds) return;
  std::fputs("a result was wrong\n", stderr);
  std::_Exit(1);
}

/// A line of /proc/self/status, such as "VmHWM:".
inline double process_status(const std::string& name) {
  std::ifstream status("/proc/self/status");
  double value = 0;
  for (std::string word; status >> word;)
    if (word == name) status >> value;
  return value;
}

/// Prints one figure as a line that the driver reads.
inline void report(const char* name, double value) { std::printf("%s=%.3f\n", name, value); }

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Repeats a step, which returns how many operations it did, and reports their rate and the step's latency.
template <class Step>
void measure(const Task& task, Step step) {
  for (const auto start = Clock::now(); seconds_since(start) < task.seconds / 10;) step();
  std::vector<float> latencies;
  double operations = 0;
  double elapsed = 0;
  for (const auto start = Clock::now(); elapsed < task.seconds;) {
    operations += static_cast<double>(step());
    const double now = seconds_since(start);
    latencies.push_back(static_cast<float>(now - elapsed));
    elapsed = now;
  }
  std::ranges::sort(latencies);
  report("rate", operations / elapsed);
  report("p50_us", 1e6 * latencies[latencies.size() / 2]);
  report("p99_us", 1e6 * latencies[latencies.size() * 99 / 100]);
  report("peak_kib", process_status("VmHWM:"));
}

}  // namespace bench
