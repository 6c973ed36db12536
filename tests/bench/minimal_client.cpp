// A one-file client on parley::core: what compiling one costs, and the memory that small calls take.
#include <cstdio>
#include <parley/parley.hpp>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const parley::Client client = parley::connect(parley::spawn(argv[1]));
  for (int call = 0; call < 100'000; ++call)
    if (client.tools().call("echo", {{"message", "hello"}}).text() != "hello") return 1;

  std::FILE* status = std::fopen("/proc/self/status", "r");
  int peak = 0;
  while (std::fscanf(status, "VmHWM: %d", &peak) == 0 && std::fscanf(status, "%*[^\n]\n") == 0) continue;
  std::printf("peak_kib=%d\n", peak);
}
