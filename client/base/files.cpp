#include "parley/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "client/base/file_system.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/paths.hpp"

namespace parley {
namespace internal {
namespace {

[[noreturn]] void throw_file_error(std::string_view verb, const std::string& path, std::string_view cause) {
  throw UsageError(concat("cannot ", verb, " ", Json(path).dump(), ": ", cause));
}

[[noreturn]] void throw_errc(std::errc code) { throw std::system_error(std::make_error_code(code)); }

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// Where content for a path goes.
struct Destination {
  std::filesystem::path path;
  bool in_place;  ///< It is no regular file, so there is nothing to replace.
};

// Links are followed by hand, because the last may point at a file that does not exist yet.
Destination writable_destination(const std::string& name) {
  constexpr int most_links = 40;  // As Linux allows.
  if (name.empty() || name.find('\0') != std::string::npos) throw_errc(std::errc::invalid_argument);
  std::filesystem::path path = path_from_utf8(name);
  for (int links = 0; !names_a_descriptor(path) && is_symlink(path); ++links) {
    if (links == most_links) throw_errc(std::errc::too_many_symbolic_link_levels);
    path = path.parent_path() / read_symlink(path);
  }
  const std::filesystem::file_status found = status(path);
  if (is_directory(found)) throw_errc(std::errc::is_a_directory);
  if (exists(found) || names_a_descriptor(path)) check_write_access(path);
  return {path, names_a_descriptor(path) || is_other(found)};
}

/// A name beside the target, since a rename cannot cross file systems. Whatever has that name at the end is removed.
class DraftName {
 public:
  explicit DraftName(const std::filesystem::path& target) {
    std::random_device random;
    path_ = target.parent_path() / concat(".parley-", std::to_string(random()), "-", std::to_string(random()));
  }
  DraftName(const DraftName&) = delete;
  DraftName& operator=(const DraftName&) = delete;
  ~DraftName() {
    std::error_code ignored;
    remove(path_, ignored);
  }
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace
}  // namespace internal

void replace_file(const std::string& path, std::string_view content, const ReplaceOptions& options) try {
  const internal::Destination target = internal::writable_destination(path);
  if (target.in_place) {
    internal::write_in_place(target.path, content);
    return;
  }
  const internal::DraftName draft(target.path);
  internal::write_draft(draft.path(), target.path, content, options);
  internal::commit_draft(draft.path(), target.path);
} catch (const std::system_error& error) {
  internal::throw_file_error("write", path, error.code().message());
}

void check_writable(const std::string& path) try {
  const internal::Destination target = internal::writable_destination(path);
  if (target.in_place) return;
  // One byte, because a full disk still has room for an empty file.
  internal::write_draft(internal::DraftName(target.path).path(), target.path, "\n", {});
} catch (const std::system_error& error) {
  internal::throw_file_error("write", path, error.code().message());
}

std::string read_whole_file(const std::string& path, std::size_t max_mib) {
  // Not a stream, because libc++'s take a failed read for the end of the file.
  const internal::OpenFile file(internal::open_for_reading(path_from_utf8(path)));
  std::string text;
  std::array<char, 16384> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (text.size() > max_mib << 20U)
      internal::throw_file_error("read", path, internal::concat("it is larger than ", std::to_string(max_mib), " MiB"));
  }
  if (!file || std::ferror(file.get()) != 0)
    internal::throw_file_error("read", path, std::generic_category().message(errno));
  return text;
}

}  // namespace parley
