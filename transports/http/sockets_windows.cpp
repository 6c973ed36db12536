#include "transports/http/socket_headers.hpp"
#include "transports/http/sockets.hpp"

namespace parley::internal {

int open_socket(int family, int type, int protocol) noexcept {
  return static_cast<int>(
      ::WSASocketW(family, type, protocol, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

void keep_from_children(int socket) noexcept { ::SetHandleInformation(IntToPtr(socket), HANDLE_FLAG_INHERIT, 0); }

// Windows does this by itself. Its SO_REUSEADDR would share the port with another listener.
void allow_quick_rebinding(int /*socket*/) noexcept {}

int close_socket(int socket) noexcept { return ::closesocket(static_cast<SOCKET>(socket)); }

void shut_down_socket(int socket) noexcept { ::shutdown(static_cast<SOCKET>(socket), SD_BOTH); }

bool shows_its_end(int socket) noexcept {
  WSAPOLLFD entry{static_cast<SOCKET>(socket), POLLRDNORM, 0};
  return ::WSAPoll(&entry, 1, 0) != 0;
}

}  // namespace parley::internal
