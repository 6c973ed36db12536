#include <windows.h>
// These need windows.h first.
#include <io.h>
#include <sddl.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <vector>

#include "client/base/file_writing.hpp"

namespace parley::internal {
namespace {

using OpenFile = std::unique_ptr<void, decltype(&::CloseHandle)>;

void check_file_call(bool succeeded) {
  if (!succeeded) throw std::system_error(static_cast<int>(::GetLastError()), std::system_category());
}

OpenFile open_and_write(const std::filesystem::path& path, DWORD disposition, void* permissions,
                        std::string_view content) {
  SECURITY_ATTRIBUTES attributes{sizeof attributes, permissions, FALSE};
  const HANDLE handle = ::CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &attributes,
                                      disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  check_file_call(handle != INVALID_HANDLE_VALUE);
  OpenFile file(handle, ::CloseHandle);
  for (DWORD written = 0; !content.empty(); content.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(content.size(), MAXDWORD));
    check_file_call(::WriteFile(handle, content.data(), size, &written, nullptr) != 0);
  }
  return file;
}

/// Empty for a file that does not exist or has none.
std::vector<char> permissions_of(const std::filesystem::path& path) {
  DWORD size = 0;
  ::GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> permissions(size);
  if (size != 0)
    check_file_call(::GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, permissions.data(), size, &size) != 0);
  return permissions;
}

}  // namespace

// Devices such as NUL, CON and named pipes all resolve to \\.\NAME.
bool names_a_descriptor(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).native().starts_with(LR"(\\.\)");
}

void write_in_place(const std::filesystem::path& path, std::string_view content) {
  open_and_write(path, OPEN_EXISTING, nullptr, content);
}

void check_write_access(const std::filesystem::path& path) {
  constexpr int write_mode = 2;
  if (!names_a_descriptor(path) && ::_waccess(path.c_str(), write_mode) != 0)
    throw std::system_error(errno, std::generic_category());
}

void write_draft(const std::filesystem::path& draft, const std::filesystem::path& target, std::string_view content,
                 const ReplaceOptions& options) {
  std::vector<char> kept = permissions_of(target);
  void* permissions = kept.empty() ? nullptr : kept.data();
  if (options.owner_only) {
    constexpr auto all_for_the_owner = L"D:P(A;;FA;;;OW)";
    check_file_call(::ConvertStringSecurityDescriptorToSecurityDescriptorW(all_for_the_owner, SDDL_REVISION_1,
                                                                           &permissions, nullptr) != 0);
  }
  const std::unique_ptr<void, decltype(&::LocalFree)> made(options.owner_only ? permissions : nullptr, ::LocalFree);
  check_file_call(::FlushFileBuffers(open_and_write(draft, CREATE_NEW, permissions, content).get()) != 0);
}

void commit_draft(const std::filesystem::path& draft, const std::filesystem::path& target) {
  check_file_call(::MoveFileExW(draft.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) !=
                  0);
}

}  // namespace parley::internal
