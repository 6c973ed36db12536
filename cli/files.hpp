#pragma once

#include <string>
#include <string_view>

#include "cli/invocation.hpp"
#include "parley/error.hpp"

namespace parley::cli {

/// The content of a file, or of stdin for "-". Throws a `UsageError` that names the file and the cause.
std::string read_input(const std::string& path);

/// Throws `UsageError` unless every output can be written, and would replace no input and no other output.
void check_outputs(const Invocation& given);

/// Whether the path names a device or a pipe, such as /dev/stdout.
bool is_device(const std::string& path);
/// Whether writing here would replace something, as it would not for a new file or a device.
bool holds_a_file(const std::string& path);
/// The first letter or punctuation mark of a regular file, which tells JSON from XML. Zero if there is none.
char first_character_of(const std::string& path);

/// Runs `read`, putting `source` in front of its complaint.
auto reading(const std::string& source, auto read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(source + ": " + error.what());
  }
}

}  // namespace parley::cli
