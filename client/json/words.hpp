#pragma once

#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley::internal {

/// "must be `expected`, not `found`", with only the start of a long value.
std::string expectation(std::string_view expected, const Json& found);

}  // namespace parley::internal
