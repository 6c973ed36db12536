#pragma once

#include <vector>

#include "parley/check.hpp"

namespace parley {

/// For `CheckOptions::audit_more`: verifies the files of the server's skills, up to `max_items` of them, and the
/// schemas of its events. It subscribes to no event. Link parley::extensions. Blocks; safe from any thread.
std::vector<Finding> check_extensions(const Client& client, const CheckOptions& options);

}  // namespace parley
