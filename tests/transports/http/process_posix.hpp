#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace parley::test {

/// A program that a test runs. It is ended with this object, unless it was waited for.
class TestProcess {
 public:
  explicit TestProcess(std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
    if (posix_spawnp(&pid_, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0)
      throw std::runtime_error("cannot run " + words[0]);
  }
  TestProcess(TestProcess&& other) noexcept : pid_(std::exchange(other.pid_, 0)) {}
  ~TestProcess() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    succeeds();
  }

  bool succeeds() {
    int status = -1;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status == 0;
  }

 private:
  pid_t pid_ = 0;
};

}  // namespace parley::test
