#pragma once

#include <string_view>

#include "parley/json.hpp"

namespace parley::internal::config {

/// A TOML document, with keys in the file's order and dates as null. Throws `UsageError`.
Json parse_toml(std::string_view text);

}  // namespace parley::internal::config
