#pragma once

#include "cli/invocation.hpp"

namespace parley::cli {

bool is_web_address(std::string_view word);

/// Throws a `UsageError` that names the right option, if a URL or a config file stands where an argument or a program
/// goes. The word itself is not shown, since a URL may hold a key.
void refuse_misplaced_server(const Invocation& given);

/// A sentence about this error, with the command's option where it ends by advising the library's.
std::string with_command_line_advice(std::string_view sentence, const Json& error);

}  // namespace parley::cli
