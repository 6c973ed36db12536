#include <windows.h>

#include <system_error>

#include "client/base/host_variable.hpp"
#include "parley/error.hpp"
#include "parley/paths.hpp"
#include "transports/oauth/private_files.hpp"

namespace parley::internal {

// Not the roaming folder: a refresh token that two machines share is spent twice.
std::filesystem::path state_folder() {
  const std::string folder = host_variable("LOCALAPPDATA").value_or("");
  if (folder.empty()) throw UsageError("there is no place for the token file: LOCALAPPDATA is not set");
  return path_from_utf8(folder);
}

// It inherits its parent's permissions. The token file gets its own.
void make_private_folder(const std::filesystem::path& path) noexcept { ::CreateDirectoryW(path.c_str(), nullptr); }

// Opening it without sharing is the lock.
std::shared_ptr<void> try_to_lock(const std::filesystem::path& path) {
  const HANDLE file =
      ::CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file != INVALID_HANDLE_VALUE) return {file, ::CloseHandle};
  const DWORD error = ::GetLastError();
  if (error != ERROR_SHARING_VIOLATION) throw std::system_error(static_cast<int>(error), std::system_category());
  return nullptr;
}

}  // namespace parley::internal
