#pragma once

#include <map>
#include <string>
#include <string_view>

namespace parley::internal::config {

/// The `NAME=value` lines of an `envFile`.
std::map<std::string, std::string> parse_env_file(std::string_view text);

}  // namespace parley::internal::config
