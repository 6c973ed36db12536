#include "transports/http/zone.hpp"

#include <algorithm>
#include <array>

#include "transports/http/sockets.hpp"

namespace parley::internal {
namespace {

struct AddressBlock {
  const char* first;
  std::size_t bits;  ///< Counted in IPv6 form, where IPv4 starts at bit 96.

  [[nodiscard]] bool holds(const IpAddress& address) const {
    const IpAddress start = *parse_address(first);
    for (std::size_t bit = 0; bit < bits; ++bit)
      if (((start[bit / 8] ^ address[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
    return true;
  }
};

constexpr std::array<AddressBlock, 2> loopback_blocks{{{"127.0.0.0", 96 + 8}, {"::1", 128}}};
constexpr std::array<AddressBlock, 4> machine_blocks{
    {{"0.0.0.0", 96 + 8}, {"169.254.0.0", 96 + 16}, {"::", 96}, {"fe80::", 10}}};
constexpr std::array<AddressBlock, 11> private_blocks{{{"10.0.0.0", 96 + 8},
                                                       {"100.64.0.0", 96 + 10},
                                                       {"172.16.0.0", 96 + 12},
                                                       {"192.0.0.0", 96 + 24},
                                                       {"192.168.0.0", 96 + 16},
                                                       {"198.18.0.0", 96 + 15},
                                                       {"224.0.0.0", 96 + 3},
                                                       {"64:ff9b:1::", 48},
                                                       {"fc00::", 7},
                                                       {"fec0::", 10},
                                                       {"ff00::", 8}}};

bool in_blocks(const auto& blocks, const IpAddress& address) {
  return std::ranges::any_of(blocks, [&](const AddressBlock& block) { return block.holds(address); });
}

/// NAT64 and 6to4 addresses lead to the IPv4 address inside them.
IpAddress final_address(const IpAddress& address) {
  const bool nat64 = AddressBlock{"64:ff9b::", 96}.holds(address);
  if (!nat64 && !AddressBlock{"2002::", 16}.holds(address)) return address;
  IpAddress inner = *parse_address("0.0.0.0");
  std::copy_n(address.begin() + (nat64 ? 12 : 2), 4, inner.begin() + 12);
  return inner;
}

}  // namespace

std::optional<Zone> zone_of(const std::string& address) {
  const std::optional<IpAddress> parsed = parse_address(address.substr(0, address.find('%')));
  if (!parsed) return std::nullopt;
  const IpAddress target = final_address(*parsed);
  if (in_blocks(loopback_blocks, target) || in_blocks(machine_blocks, target)) return Zone::this_machine;
  return in_blocks(private_blocks, target) ? Zone::private_network : Zone::internet;
}

bool is_loopback_name(const std::string& host) {
  const std::optional<IpAddress> address = parse_address(host);
  return address ? in_blocks(loopback_blocks, *address) : host == "localhost" || host.ends_with(".localhost");
}

std::vector<Zone> look_up_zones(const std::string& host) {
  if (is_loopback_name(host)) return {Zone::this_machine};
  if (const std::optional<Zone> zone = zone_of(host)) return {*zone};
  std::vector<Zone> zones;
  for (const std::string& address : resolve_host(host)) zones.push_back(zone_of(address).value_or(Zone::this_machine));
  return zones;
}

}  // namespace parley::internal
