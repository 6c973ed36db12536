#include <fcntl.h>
#include <sys/socket.h>

#include "client/base/descriptor_posix.hpp"
#include "transports/http/sockets.hpp"

namespace parley::internal {

int open_socket(int family, int type, int protocol) noexcept {
#ifdef PARLEY_LINUX_CALLS
  return socket(family, type | SOCK_CLOEXEC, protocol);
#else
  const int opened = socket(family, type, protocol);
  if (opened >= 0) keep_from_children(opened);
  return opened;
#endif
}

void keep_from_children(int socket) noexcept { fcntl(socket, F_SETFD, FD_CLOEXEC); }

void allow_quick_rebinding(int socket) noexcept {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

int close_socket(int socket) noexcept { return close(socket); }

void shut_down_socket(int socket) noexcept { shutdown(socket, SHUT_RDWR); }

bool shows_its_end(int /*socket*/) noexcept { return true; }

}  // namespace parley::internal
