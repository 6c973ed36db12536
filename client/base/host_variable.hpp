#pragma once

#include <optional>
#include <string>

namespace parley::internal {

/// A variable of this process's environment, in UTF-8.
std::optional<std::string> host_variable(const std::string& name);

}  // namespace parley::internal
