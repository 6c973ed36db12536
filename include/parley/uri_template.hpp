#pragma once

#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley {

/// Expands a URI template (RFC 6570, all four levels). `variables` is an object of strings, numbers, booleans, arrays
/// and objects; null or absence means undefined. Throws `UsageError` for a malformed template. Safe from any thread.
std::string expand_uri_template(std::string_view uri_template, const Json& variables);

}  // namespace parley
