#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "client/base/descriptor_posix.hpp"
#include "client/base/host_variable.hpp"
#include "parley/error.hpp"
#include "transports/oauth/private_files.hpp"

namespace parley::internal {

std::filesystem::path state_folder() {
  const std::filesystem::path home = host_variable("HOME").value_or("");
  if (home.empty()) throw UsageError("there is no place for the token file: HOME is not set");
  return home / ".local/state";
}

void make_private_folder(const std::filesystem::path& path) noexcept { ::mkdir(path.c_str(), S_IRWXU); }

std::shared_ptr<void> try_to_lock(const std::filesystem::path& path) {
  const auto file =
      std::make_shared<Descriptor>(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  // Closing would not unlock it: a child that was forked meanwhile has the descriptor too.
  if (file->get() >= 0 && ::flock(file->get(), LOCK_EX | LOCK_NB) == 0)
    return {file.get(), [file](void* /*same*/) { ::flock(file->get(), LOCK_UN); }};
  if (errno != EWOULDBLOCK && errno != EINTR) throw std::system_error(errno, std::generic_category());
  return nullptr;
}

}  // namespace parley::internal
