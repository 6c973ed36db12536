// The socket calls that every system has, under the names of its own headers.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#endif

namespace parley::internal {

/// Parley keeps a socket as an `int`. On Windows too it fits, as every kernel handle does.
using NativeSocket = decltype(::socket(0, 0, 0));

}  // namespace parley::internal
