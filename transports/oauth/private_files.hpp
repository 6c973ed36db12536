// What the token file needs from the operating system.
#pragma once

#include <filesystem>
#include <memory>

namespace parley::internal {

/// Where this user's programs keep their state. Throws `UsageError` when the environment does not say.
std::filesystem::path state_folder();

/// Makes a folder for its owner alone, unless it is there. A failure shows when a file is opened in it.
void make_private_folder(const std::filesystem::path& path) noexcept;

/// Locks a file, which it makes if it must, until the result is destroyed. Null while someone else holds it. Throws
/// `std::system_error`.
std::shared_ptr<void> try_to_lock(const std::filesystem::path& path);

}  // namespace parley::internal
