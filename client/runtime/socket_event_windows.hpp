#pragma once

#include <winsock2.h>

#include "client/runtime/poller.hpp"

namespace parley::internal {

/// While it lasts, sets an event when a socket is ready, or is so already. A socket has one of these at a time.
class SocketEvent {
 public:
  SocketEvent(const Interest& interest, HANDLE event) noexcept : socket_(static_cast<SOCKET>(interest.descriptor)) {
    const long wanted =
        FD_CLOSE | (interest.wanted.read ? FD_READ : 0) | (interest.wanted.write ? FD_WRITE | FD_CONNECT : 0);
    if (::WSAEventSelect(socket_, event, wanted) != 0) ::SetEvent(event);
  }
  SocketEvent(const SocketEvent&) = delete;
  SocketEvent& operator=(const SocketEvent&) = delete;
  ~SocketEvent() { ::WSAEventSelect(socket_, nullptr, 0); }

 private:
  SOCKET socket_;
};

}  // namespace parley::internal
