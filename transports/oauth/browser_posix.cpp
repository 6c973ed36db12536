#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>

#include "client/base/host_variable.hpp"
#include "transports/oauth/browser.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system declares it.

namespace parley::internal {
namespace {

/// Empty if there is no desktop.
std::string desktop_opener() {
#ifdef __APPLE__
  return "/usr/bin/open";
#else
  const auto is_set = [](const char* name) { return !host_variable(name).value_or("").empty(); };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") ? "xdg-open" : "";
#endif
}

}  // namespace

bool start_browser(const std::string& program, const std::string& url) {
  // A browser can outlive the host, so a shell starts it and exits. The program and URL are arguments, never code.
  std::array<std::string, 6> words{"/bin/sh",
                                   "-c",
                                   R"(command -v "$1" >/dev/null || exit; "$1" "$2" </dev/null >/dev/null 2>&1 &)",
                                   "sh",
                                   program.empty() ? desktop_opener() : program,
                                   url};
  if (words[4].empty()) return false;
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  pid_t shell = 0;
  if (posix_spawn(&shell, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0) return false;
  int status = 0;
  while (waitpid(shell, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace parley::internal
