#pragma once

#include "cli/invocation.hpp"
#include "parley/config.hpp"

namespace parley::cli {

/// The program, URL or config entry that was named, with the command line's settings on top. Throws `UsageError`.
ServerConfig server_config(const Invocation& given);

}  // namespace parley::cli
