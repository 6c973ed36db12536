#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>

#include "transports/http/sockets.hpp"

namespace parley::internal {

std::optional<IpAddress> parse_address(const std::string& text) {
  IpAddress address{};
  const std::string mapped = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  return inet_pton(AF_INET6, mapped.c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

SocketAddress read_socket_address(const sockaddr& address, unsigned size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (address.sa_family != AF_INET && address.sa_family != AF_INET6) return {};
  if (getnameinfo(&address, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV))
    return {};
  return {host.data(), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

std::vector<std::string> resolve_host(const std::string& host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(first, freeaddrinfo);
  std::vector<std::string> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next)
    addresses.push_back(read_socket_address(*entry->ai_addr, entry->ai_addrlen).address);
  return addresses;
}

int open_socket(int family, int type, int protocol) noexcept {
#ifdef SOCK_CLOEXEC
  return socket(family, type | SOCK_CLOEXEC, protocol);
#else
  const int opened = socket(family, type, protocol);
  if (opened >= 0) fcntl(opened, F_SETFD, FD_CLOEXEC);
  return opened;
#endif
}

int close_socket(int socket) noexcept { return close(socket); }

void shut_down_socket(int socket) noexcept { shutdown(socket, SHUT_RDWR); }

}  // namespace parley::internal
