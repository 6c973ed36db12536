#pragma once

#include <string>
#include <string_view>

#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/files.hpp"

namespace parley::internal {

/// Reads a file with `Stored::parse`, adding the file's name to any complaint.
template <class Stored>
Stored load_stored(const std::string& path) {
  const std::string text = read_whole_file(path);
  try {
    return Stored::parse(text);
  } catch (const UsageError& error) {
    throw UsageError(concat(path, ": ", error.what()));
  }
}

/// Throws `UsageError` unless `header[key]` is version 1 of the format called `what`.
void require_format(const Json& header, std::string_view key, std::string_view what);

/// Throws `UsageError` for a member that `known` lacks, since a misspelt one would have no effect. People may add notes
/// such as "$comment".
void refuse_unknown_members(const Json& object, const Json& known, std::string_view what);

}  // namespace parley::internal
