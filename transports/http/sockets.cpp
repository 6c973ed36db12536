#include "transports/http/sockets.hpp"

#include <memory>

#include "transports/http/socket_headers.hpp"

namespace parley::internal {

std::optional<IpAddress> parse_address(const std::string& text) {
  IpAddress address{};
  const std::string mapped = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  return inet_pton(AF_INET6, mapped.c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

SocketAddress read_socket_address(const sockaddr& address, std::size_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (address.sa_family != AF_INET && address.sa_family != AF_INET6) return {};
  if (getnameinfo(&address, static_cast<socklen_t>(size), host.data(), NI_MAXHOST, port.data(), NI_MAXSERV,
                  NI_NUMERICHOST | NI_NUMERICSERV))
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

}  // namespace parley::internal
