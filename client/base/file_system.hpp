#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "parley/files.hpp"

// The part of reading and replacing files that differs between systems. All but the first throw `std::system_error`.
namespace parley::internal {

/// A file that child processes do not inherit, or null with `errno` set.
std::FILE* open_for_reading(const std::filesystem::path& path) noexcept;

/// Whether the path names one of this process's own descriptors, whose link must not be followed.
bool names_a_descriptor(const std::filesystem::path& path);

/// Writes to a descriptor, device or pipe.
void write_in_place(const std::filesystem::path& path, std::string_view content);

/// Throws unless an existing file, device or pipe may be written. It is not opened, since that would wake a pipe.
void check_write_access(const std::filesystem::path& path);

/// Makes the new file `draft`, with the permissions that `target` should have, and waits until it is on the disk.
void write_draft(const std::filesystem::path& draft, const std::filesystem::path& target, std::string_view content,
                 const ReplaceOptions& options);

/// Renames `draft` over `target`, and waits until that is on the disk.
void commit_draft(const std::filesystem::path& draft, const std::filesystem::path& target);

}  // namespace parley::internal
