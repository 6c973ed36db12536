#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parley/json.hpp"

namespace parley {

/// Expands a URI template (RFC 6570, all four levels). `variables` is an object of strings, numbers, booleans, arrays
/// and objects; null or absence means undefined. Throws `UsageError` for a malformed template. Safe from any thread.
std::string expand_uri_template(std::string_view uri_template, const Json& variables);

/// A variable of a URI template.
struct UriVariable {
  std::string name{};
  bool in_query = false;  ///< As in `{?name}` or `{&name}`, so a URI is whole without it.
  bool exploded = false;  ///< As in `{name*}`.
};

/// The variables, in the order in which they appear. Throws `UsageError` for a malformed template.
std::vector<UriVariable> uri_template_variables(std::string_view uri_template);

}  // namespace parley
