#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// How Parley reads and writes every file. Paths are UTF-8. Each function may be called from any thread, blocks, and
// throws a `UsageError` that names the file and the cause.
namespace parley {

/// How `replace_file` writes.
struct ReplaceOptions {
  bool owner_only = false;  ///< Only this user may read the file, whatever the old one allowed.
};

/// Gives a file this content, or leaves it as it was: a full disk or a crash never leaves a part. The content is on the
/// disk when it returns. A symbolic link is followed, and the file keeps its permissions. A device or a pipe, such as
/// /dev/stdout, is simply written to.
void replace_file(const std::string& path, std::string_view content, const ReplaceOptions& options = {});

/// Throws if `replace_file` would be refused, and changes nothing. Call it before the work whose result the file keeps.
void check_writable(const std::string& path);

/// The bytes of a file, which may be at most `max_mib` MiB.
std::string read_whole_file(const std::string& path, std::size_t max_mib = 1024);

}  // namespace parley
