#pragma once

#include <string>
#include <string_view>

#include "client/base/text.hpp"
#include "parley/error.hpp"

namespace parley::internal {

/// Both throw a `UsageError` that names the file and the cause.
std::string read_stored_file(const std::string& path);
void write_stored_file(const std::string& path, std::string_view text);

/// Reads a file with `Stored::parse`, adding the file's name to any complaint.
template <class Stored>
Stored load_stored(const std::string& path) {
  const std::string text = read_stored_file(path);
  try {
    return Stored::parse(text);
  } catch (const UsageError& error) {
    throw UsageError(concat(path, ": ", error.what()));
  }
}

/// Throws `UsageError` unless `header[key]` is version 1 of the format called `what`.
void require_format(const Json& header, std::string_view key, std::string_view what);

}  // namespace parley::internal
