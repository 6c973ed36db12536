#include "client/base/descriptor_posix.hpp"

#include <fcntl.h>

namespace parley::internal {

bool open_pipe(std::array<int, 2>& ends) noexcept {
#ifdef __APPLE__
  if (::pipe(ends.data()) != 0) return false;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
#else
  return ::pipe2(ends.data(), O_CLOEXEC) == 0;
#endif
}

}  // namespace parley::internal
