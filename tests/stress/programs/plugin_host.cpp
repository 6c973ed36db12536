// Loads, uses and unloads a plugin: plugin-host PLUGIN SERVER. It exits with 0 if nothing is left behind.
#include <dlfcn.h>

#include <filesystem>
#include <thread>

#include "expect.hpp"

namespace {

using parley::test::expect;

std::ptrdiff_t entries_in(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

}  // namespace

int main(int argc, char** argv) {
  expect(argc == 3, "two arguments");
  // A sanitizer starts a thread of its own along with the first.
  std::thread([] {}).join();
  const std::ptrdiff_t threads = entries_in("/proc/self/task");
  const std::ptrdiff_t descriptors = entries_in("/proc/self/fd");
  for (int round = 0; round < 5; ++round) {
    void* const plugin = ::dlopen(argv[1], RTLD_NOW);
    expect(plugin != nullptr, "it loads");
    expect(reinterpret_cast<bool (*)(const char*)>(::dlsym(plugin, "use_parley"))(argv[2]), "it works");
    ::dlclose(plugin);
    expect(::dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == nullptr, "it is unloaded");
    expect(entries_in("/proc/self/fd") == descriptors, "no descriptor is left");
    // The kernel lists a thread for a moment after it was joined.
    for (int tries = 0; tries < 100'000 && entries_in("/proc/self/task") > threads; ++tries) std::this_thread::yield();
    expect(entries_in("/proc/self/task") <= threads, "no thread is left");
  }
}
