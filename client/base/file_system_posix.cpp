#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <system_error>
#include <tuple>

#include "client/base/descriptor_posix.hpp"
#include "client/base/file_system.hpp"

namespace parley::internal {
namespace {

void check_file_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// /dev/stdout is a link to one of these. Opening it again would fail for a socket, and start a file over.
std::optional<int> descriptor_named(const std::filesystem::path& path) {
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::string digits = path.filename();
  int number = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

void write_every_byte(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(file, content.data(), content.size());
    check_file_call(count >= 0 || errno == EINTR);
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace

std::FILE* open_for_reading(const std::filesystem::path& path) noexcept { return std::fopen(path.c_str(), "rbe"); }

bool names_a_descriptor(const std::filesystem::path& path) { return descriptor_named(path).has_value(); }

void write_in_place(const std::filesystem::path& path, std::string_view content) {
  const std::optional<int> own = descriptor_named(path);
  const Descriptor file(own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0)
                            : ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  check_file_call(file.get() >= 0);
  write_every_byte(file.get(), content);
}

void check_write_access(const std::filesystem::path& path) {
  const std::optional<int> own = descriptor_named(path);
  check_file_call(own ? ::fcntl(*own, F_GETFD) >= 0 : ::access(path.c_str(), W_OK) == 0);
}

void write_draft(const std::filesystem::path& draft, const std::filesystem::path& target, std::string_view content,
                 const ReplaceOptions& options) {
  struct stat old {};
  const bool replacing = ::stat(target.c_str(), &old) == 0;
  // It starts private unless the umask is to decide, so nobody can open it who may not read the result.
  const mode_t first_mode = replacing || options.owner_only ? 0600 : 0666;
  Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode));
  check_file_call(file.get() >= 0);
  if (replacing) {
    // Only root may give a file away. What the old group was allowed must not pass to another.
    const bool same_group = ::fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                            ::fchown(file.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
    // This fails on file systems that have no permissions.
    if (!options.owner_only) std::ignore = ::fchmod(file.get(), old.st_mode & (same_group ? 0777 : 0707));
  }
  write_every_byte(file.get(), content);
  check_file_call(::fsync(file.get()) == 0 && ::close(file.release()) == 0);
}

void commit_draft(const std::filesystem::path& draft, const std::filesystem::path& target) {
  std::filesystem::rename(draft, target);
  // The file is replaced by now, so a folder that cannot be synced is no failure.
  const Descriptor folder(::open((target.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  ::fsync(folder.get());
}

}  // namespace parley::internal
