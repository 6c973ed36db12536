#pragma once

#include <unistd.h>

#include <array>
#include <utility>

// Each call that only Linux has comes with a POSIX path, which `PARLEY_PLAIN_POSIX` lets Linux run too.
#if defined(__linux__) && !defined(PARLEY_PLAIN_POSIX)
#define PARLEY_LINUX_CALLS
#endif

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

}  // namespace parley::internal
