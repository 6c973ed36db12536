#pragma once

#include "cli/invocation.hpp"
#include "parley/config.hpp"

namespace parley::cli {

/// The program, URL or config entry that was named, with the command line's settings on top. Throws `UsageError`.
ServerConfig server_config(const Invocation& given);

/// The program that was given beside `--url`. Its secrets are added to those of the URL, since it may echo them there.
Endpoint program_behind_url(const Invocation& given, const Secrets& of_url);

}  // namespace parley::cli
