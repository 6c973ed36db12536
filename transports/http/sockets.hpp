#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

struct sockaddr;

// What HTTP needs from the operating system.
namespace parley::internal {

/// An IPv6 address, or an IPv4 one mapped into `::ffff:0:0/96`.
using IpAddress = std::array<std::uint8_t, 16>;
std::optional<IpAddress> parse_address(const std::string& text);

struct SocketAddress {
  std::string address;  ///< Empty unless it is IPv4 or IPv6.
  std::uint16_t port = 0;
};
SocketAddress read_socket_address(const sockaddr& address, std::size_t size);

/// A host's addresses, in text. It blocks.
std::vector<std::string> resolve_host(const std::string& host);

/// A socket that child processes do not inherit, or -1.
int open_socket(int family, int type, int protocol) noexcept;
/// Keeps child processes from inheriting a socket that was opened elsewhere.
void keep_from_children(int socket) noexcept;
/// Lets a listener have a port whose last connections are still closing, and not one that another listens on.
void allow_quick_rebinding(int socket) noexcept;
int close_socket(int socket) noexcept;
/// Ends the connection, and leaves the socket open.
void shut_down_socket(int socket) noexcept;
/// Whether polling a socket that was shut down shows that. On Windows it does only once the other side has closed too.
bool shows_its_end(int socket) noexcept;

}  // namespace parley::internal
