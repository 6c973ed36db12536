#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parley/call.hpp"

// Reading what a person typed, on a command line or in a file. Each function is safe from any thread.
namespace parley {

/// Seconds, or a number with ms, s, m or h. Throws `UsageError` unless it is more than zero.
Duration parse_duration(std::string_view text);

/// The `file://` URI of a UTF-8 path, which is taken from the working directory. Such a URI is returned as it is.
/// Throws `UsageError` for an empty path, or a URI of another scheme.
std::string file_uri(std::string_view path);

/// ` Did you mean "..."?` with the closest of `known`, or nothing when none is close.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace parley
