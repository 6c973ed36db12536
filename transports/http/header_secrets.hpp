#pragma once

#include <span>
#include <string_view>

#include "parley/transport.hpp"

namespace parley::internal {

/// A header or query parameter of any name may be a key, unless its value is a plain word such as "issues".
void add_parameter(const Secrets& secrets, std::string_view name, std::string_view value);
/// The same for each header but those of HTTP and MCP themselves.
void add_headers(const Secrets& secrets, std::span<const Header> headers);

}  // namespace parley::internal
