#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "transports/stdio/child.hpp"

namespace parley::internal {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) noexcept : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  [[nodiscard]] int get() const noexcept { return number_; }
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Opens a pipe that child processes do not inherit, or sets `errno`.
bool open_pipe(std::array<int, 2>& ends) noexcept;

/// A process that leads a group of its own, and our ends of its pipes, which do not block.
struct Launched {
  pid_t pid = -1;
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  /// While the child's end of its stdin is open here too, writing to a dead child cannot raise SIGPIPE.
  Descriptor input_reader;
};

/// Starts a process with `posix_spawn`. Boost's own launchers fork, which is slow in a large host and unsafe in one
/// with threads. Throws `ConnectionError`.
Launched launch_process(const Command& command);

}  // namespace parley::internal
