#include <windows.h>
// These need windows.h first.
#include <io.h>
#include <sddl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include "client/base/file_system.hpp"

namespace parley::internal {
namespace {

using OpenHandle = std::unique_ptr<void, decltype(&::CloseHandle)>;

void check_file_call(bool succeeded) {
  if (!succeeded) throw std::system_error(static_cast<int>(::GetLastError()), std::system_category());
}

void write_every_byte(HANDLE file, std::string_view content) {
  for (DWORD written = 0; !content.empty(); content.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(content.size(), MAXDWORD));
    check_file_call(::WriteFile(file, content.data(), size, &written, nullptr) != 0);
  }
}

OpenHandle open_and_write(const std::filesystem::path& path, DWORD disposition, void* permissions,
                          std::string_view content) {
  SECURITY_ATTRIBUTES attributes{sizeof attributes, permissions, FALSE};
  const HANDLE handle = ::CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &attributes,
                                      disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  check_file_call(handle != INVALID_HANDLE_VALUE);
  OpenHandle file(handle, ::CloseHandle);
  write_every_byte(handle, content);
  return file;
}

/// The security identifier of this process's user. A file's owner may be a whole group, such as the administrators.
std::wstring own_user() {
  HANDLE token = nullptr;
  check_file_call(::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token) != 0);
  const OpenHandle closing(token, ::CloseHandle);
  struct {
    TOKEN_USER user;
    std::array<char, SECURITY_MAX_SID_SIZE> identifier;
  } found{};
  DWORD size = 0;
  wchar_t* text = nullptr;
  check_file_call(::GetTokenInformation(token, TokenUser, &found, sizeof found, &size) != 0 &&
                  ::ConvertSidToStringSidW(found.user.User.Sid, &text) != 0);
  const std::unique_ptr<void, decltype(&::LocalFree)> freeing(text, ::LocalFree);
  return text;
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

std::FILE* open_for_reading(const std::filesystem::path& path) noexcept { return ::_wfopen(path.c_str(), L"rbN"); }

// Devices such as NUL, CON and named pipes all resolve to \\.\NAME. Stdout has no name here, so it keeps its usual one.
bool names_a_descriptor(const std::filesystem::path& path) {
  return path == "/dev/stdout" || std::filesystem::absolute(path).native().starts_with(LR"(\\.\)");
}

void write_in_place(const std::filesystem::path& path, std::string_view content) {
  if (path == "/dev/stdout") {
    write_every_byte(::GetStdHandle(STD_OUTPUT_HANDLE), content);
  } else {
    open_and_write(path, OPEN_EXISTING, nullptr, content);
  }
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
    const std::wstring all_for_the_user = L"D:P(A;;FA;;;" + own_user() + L")";
    check_file_call(::ConvertStringSecurityDescriptorToSecurityDescriptorW(all_for_the_user.c_str(), SDDL_REVISION_1,
                                                                           &permissions, nullptr) != 0);
  }
  const std::unique_ptr<void, decltype(&::LocalFree)> made(options.owner_only ? permissions : nullptr, ::LocalFree);
  check_file_call(::FlushFileBuffers(open_and_write(draft, CREATE_NEW, permissions, content).get()) != 0);
}

void commit_draft(const std::filesystem::path& draft, const std::filesystem::path& target) {
  // A file cannot be replaced while it is open. Another reader, or a virus scanner, is done well within these 2 s.
  constexpr int most_tries = 200;
  constexpr std::chrono::milliseconds gap{10};
  constexpr DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  for (int tries = 1; ::MoveFileExW(draft.c_str(), target.c_str(), flags) == 0; ++tries) {
    const DWORD error = ::GetLastError();
    check_file_call(tries < most_tries && (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION));
    std::this_thread::sleep_for(gap);
  }
}

}  // namespace parley::internal
