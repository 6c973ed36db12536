#pragma once

#include "cli/invocation.hpp"
#include "parley/config.hpp"

namespace parley::cli {

/// The program, URL or config entry that was named, with the command line's settings on top. Throws `UsageError`.
ServerConfig server_config(const Invocation& given);

/// What must stay out of a recording: header values, and variables and arguments that look like credentials.
std::vector<std::string> secrets_of(const ServerConfig& server);

}  // namespace parley::cli
