#include "client/base/descriptor_posix.hpp"

#include <fcntl.h>

namespace parley::internal {

bool open_pipe(std::array<int, 2>& ends) noexcept {
#ifdef PARLEY_LINUX_CALLS
  return ::pipe2(ends.data(), O_CLOEXEC) == 0;
#else
  if (::pipe(ends.data()) != 0) return false;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
#endif
}

}  // namespace parley::internal
