#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "client/base/descriptor_posix.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/fields.hpp"
#include "parley/token_store.hpp"
#include "transports/http/headers.hpp"

namespace parley {
namespace {

using internal::concat;
using internal::Descriptor;

constexpr int token_file_version = 1;

class FileTokenStore final : public TokenStore {
 public:
  explicit FileTokenStore(std::string path) : path_(std::move(path)) {}

  std::optional<Credentials> load(const TokenKey& key) override {
    const Entries entries = read();
    const auto entry = entries.find(key);
    return entry != entries.end() ? std::optional(entry->second) : std::nullopt;
  }
  void save(const TokenKey& key, const Credentials& credentials) override {
    change([&](Entries& entries) { entries[key] = credentials; });
  }
  void erase(const TokenKey& key) override {
    change([&](Entries& entries) { entries.erase(key); });
  }
  Lock lock(const TokenKey& /*key*/) override { return lock_file(".lock"); }

 private:
  using Entries = std::map<TokenKey, Credentials>;

  [[noreturn]] void refuse(std::string_view why) const {
    throw UsageError(concat("the token file ", Json(path_).dump(), " ", why));
  }
  void expect(bool succeeded, std::string_view verb) const {
    if (!succeeded) refuse(concat("cannot be ", verb, ": ", std::generic_category().message(errno)));
  }

  /// Links are followed, so that a rename does not replace one, and all of a file's names share its locks.
  [[nodiscard]] std::string real_path() const {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(path_, error);
    return error ? path_ : real.string();
  }

  // Beside the file, because that is replaced.
  [[nodiscard]] Lock lock_file(std::string_view suffix) const {
    const std::string path = real_path();
    for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;)
      mkdir(path.substr(0, slash).c_str(), S_IRWXU);
    auto file = std::make_shared<Descriptor>(
        open(concat(path, suffix).c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
    expect(file->get() >= 0, "locked");
    while (flock(file->get(), LOCK_EX) != 0) expect(errno == EINTR, "locked");
    return file;
  }

  [[nodiscard]] std::string read_text() const {
    const Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0 && errno == ENOENT) return {};
    expect(file.get() >= 0, "read");
    std::string text;
    std::array<char, 16384> buffer{};
    while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
      expect(count > 0 || errno == EINTR, "read");
      if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return text;
  }

  [[nodiscard]] Entries read() const {
    const std::string text = read_text();
    if (internal::trim_space(text).empty()) return {};
    Entries entries;
    try {
      const Json file = Json::parse(text);
      if (file["version"] != token_file_version || !file["entries"].is_array())
        refuse("is not in version 1 of the format, the only one that this Parley reads");
      for (const Json& entry : file["entries"])
        entries[{from_json<std::string>(entry["issuer"]), from_json<std::string>(entry["resource"])}] =
            from_json<Credentials>(entry["credentials"]);
    } catch (const ParseError& error) {
      refuse(concat("is damaged: ", error.what(), ". Delete it and log in again."));
    } catch (const ValidationError&) {
      refuse("has a damaged entry. Delete it and log in again.");
    }
    return entries;
  }

  void change(const std::function<void(Entries&)>& edit) const {
    const Lock writing = lock_file(".write-lock");
    Entries entries = read();
    edit(entries);
    Json list = Json::array();
    for (const auto& [key, credentials] : entries)
      list.push_back({{"issuer", key.issuer}, {"resource", key.resource}, {"credentials", to_json(credentials)}});
    replace(Json{{"version", token_file_version}, {"entries", list}}.dump({.indent = 2}) + "\n");
  }

  void replace(std::string_view text) const {
    const std::string path = real_path();
    const std::string draft = path + ".new";
    unlink(draft.c_str());
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    expect(file.get() >= 0, "written");
    while (!text.empty()) {
      const ssize_t count = write(file.get(), text.data(), text.size());
      expect(count >= 0 || errno == EINTR, "written");
      if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    }
    expect(fsync(file.get()) == 0 && rename(draft.c_str(), path.c_str()) == 0, "written");
  }

  std::string path_;
};

}  // namespace

std::string default_token_file() {
  const char* const state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return concat(state, "/parley/tokens.json");
  const char* const home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') throw UsageError("there is no place for the token file: HOME is not set");
  return concat(home, "/.local/state/parley/tokens.json");
}

std::shared_ptr<TokenStore> file_token_store(std::string path) {
  if (path.empty()) throw UsageError("the path of the token file is empty");
  return std::make_shared<FileTokenStore>(std::filesystem::absolute(path).string());
}

}  // namespace parley
