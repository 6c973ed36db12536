// Parley's side of the benchmark: default options, the public API, and every result checked.
#include <parley/dial.hpp>

#include "workloads.hpp"

parley::Endpoint bench::endpoint_of(const Task& task) {
  // The null server takes its settings from the environment.
  if (!task.is_http()) return parley::spawn(task.target, {}, {.inherit_env = true});
  const char* const tokens = std::getenv("TOKEN_FILE");
  if (tokens == nullptr) return parley::dial(task.target);
  return parley::dial(task.target, {.oauth = parley::OAuthOptions{.store = parley::file_token_store(tokens)}});
}

int main(int argc, char** argv) {
  const bench::Task task(argc, argv);
  bench::Workloads workloads = bench::call_workloads();
  workloads.merge(bench::other_workloads());
  workloads.at(task.shape)(task);
}
