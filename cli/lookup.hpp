#pragma once

#include "parley/tools.hpp"

namespace parley::cli {

/// The tool of this name. Otherwise throws a `UsageError` with a suggestion.
const Tool& tool_named(const std::vector<Tool>& tools, const std::string& name);

/// The properties of an object schema, as in "query [limit]".
std::string arguments_of(const Json& schema);

}  // namespace parley::cli
