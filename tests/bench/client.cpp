// Parley's side of the benchmark: default options, the public API, and every result checked.
#include <parley/dial.hpp>

#include "workloads.hpp"

parley::Endpoint bench::endpoint_of(const Task& task) {
  // The null server takes its settings from the environment.
  return task.is_http() ? parley::dial(task.target) : parley::spawn(task.target, {}, {.inherit_env = true});
}

int main(int argc, char** argv) {
  const bench::Task task(argc, argv);
  bench::Workloads workloads = bench::call_workloads();
  workloads.merge(bench::other_workloads());
  workloads.at(task.shape)(task);
}
