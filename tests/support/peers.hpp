#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parley/spawn.hpp"

// Real servers, from the npm packages that tests/peers pins.
namespace parley::test {

/// The script that starts an installed package, such as "@modelcontextprotocol/server-memory".
std::string peer_script(std::string_view package);

/// These speak 2025-11-25.
Endpoint everything_server();
Endpoint filesystem_server(const std::string& folder);
Endpoint memory_server(const std::string& file);
/// Speaks 2024-11-05.
Endpoint old_memory_server();
/// Speaks only 2026-07-28.
Endpoint modern_server();

}  // namespace parley::test
