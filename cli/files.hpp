#pragma once

#include <string>
#include <string_view>

#include "parley/error.hpp"

namespace parley::cli {

/// The content of a file, or of stdin for "-". Both throw a `UsageError` that names the file and the cause.
std::string read_input(const std::string& path);
void write_output(const std::string& path, std::string_view content);

/// Runs `read`, putting `source` in front of its complaint.
auto reading(const std::string& source, auto read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(source + ": " + error.what());
  }
}

}  // namespace parley::cli
