#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "parley/spawn.hpp"

namespace parley::internal {

using Environment = std::map<std::string, std::string>;

/// The child's environment: the harmless part of the host's `NAME=value` entries, or all, and then the caller's own.
Environment child_environment(const std::vector<std::string_view>& host, const SpawnOptions& options);
/// The same, from this process's environment as it is now.
Environment environment_for(const SpawnOptions& options);

}  // namespace parley::internal
