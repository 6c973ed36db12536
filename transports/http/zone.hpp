#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parley::internal {

/// How far away an address is. Link-local addresses, where clouds serve a machine's secrets, count as this machine.
enum class Zone : std::uint8_t { this_machine, private_network, internet };

/// The zone of an IPv4 or IPv6 address in text. Nothing for a host name.
std::optional<Zone> zone_of(const std::string& address);

/// Whether a host, in lower case, is `localhost`, a name below it, or a loopback address.
bool is_loopback_name(const std::string& host);

/// The zones of all of a host's addresses: none if it is unknown. It blocks, unless the host is an address or loopback.
std::vector<Zone> look_up_zones(const std::string& host);

}  // namespace parley::internal
