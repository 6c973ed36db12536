#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "toolkit/values/random.hpp"

namespace parley::internal::values {

/// Text that is likely to match a regular expression; check it. Lookarounds and backreferences are passed over. An open
/// repeat runs up to `spread` times more than it must.
std::string text_for_pattern(std::string_view pattern, std::size_t spread, Random& random);

}  // namespace parley::internal::values
