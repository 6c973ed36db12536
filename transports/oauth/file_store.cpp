#include <filesystem>
#include <map>
#include <thread>

#include "client/base/ascii.hpp"
#include "client/base/clock.hpp"
#include "client/base/host_variable.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"
#include "parley/fields.hpp"
#include "parley/files.hpp"
#include "parley/paths.hpp"
#include "parley/token_store.hpp"
#include "transports/oauth/jwt.hpp"
#include "transports/oauth/private_files.hpp"

namespace parley {
namespace {

using internal::concat;

constexpr int token_file_version = 1;
// Longer than a refresh can take with its retries, so that only a holder who is stuck is given up on.
constexpr std::chrono::minutes longest_lock_wait{2};
// A lock has no timeout of its own. This is short beside the request that the lock is held for.
constexpr std::chrono::milliseconds lock_retry_delay{5};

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
  // A lock for each key, so that a slow issuer holds up only its own server.
  Lock lock(const TokenKey& key) override {
    return lock_file(concat(".locks/", internal::digest_text(concat(key.issuer, " ", key.resource))));
  }
  std::vector<TokenKey> keys() override {
    std::vector<TokenKey> all;
    for (const auto& entry : read()) all.push_back(entry.first);
    return all;
  }

 private:
  using Entries = std::map<TokenKey, Credentials>;

  [[noreturn]] void refuse(std::string_view why) const {
    throw UsageError(concat("the token file ", Json(path_).dump(), " ", why));
  }

  /// Links are followed, so that all of a file's names share its locks.
  [[nodiscard]] std::filesystem::path real_path() const {
    std::error_code error;
    const std::filesystem::path real = weakly_canonical(path_from_utf8(path_), error);
    return error ? path_from_utf8(path_) : real;
  }

  // Beside the file, because that is replaced.
  [[nodiscard]] Lock lock_file(std::string_view suffix) const try {
    const std::filesystem::path path = real_path().concat(suffix);
    std::filesystem::path folder;
    for (const std::filesystem::path& step : path.parent_path()) internal::make_private_folder(folder /= step);
    const internal::TimePoint deadline = internal::Clock::now() + longest_lock_wait;
    while (internal::Clock::now() < deadline) {
      if (Lock lock = internal::try_to_lock(path)) return lock;
      std::this_thread::sleep_for(lock_retry_delay);
    }
    refuse("has been locked for too long by another process");
  } catch (const std::system_error& error) {
    refuse("cannot be locked: " + error.code().message());
  }

  [[nodiscard]] Entries read() const {
    if (std::error_code unreadable; !exists(path_from_utf8(path_), unreadable) && !unreadable) return {};
    const std::string text = read_whole_file(path_);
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
    const Json file = {{"version", token_file_version}, {"entries", list}};
    replace_file(path_, file.dump({.indent = 2}) + "\n", {.owner_only = true});
  }

  std::string path_;
};

}  // namespace

std::string default_token_file() {
  const std::filesystem::path chosen = path_from_utf8(internal::host_variable("XDG_STATE_HOME").value_or(""));
  return path_to_utf8((chosen.is_absolute() ? chosen : internal::state_folder()) / "parley" / "tokens.json");
}

std::shared_ptr<TokenStore> file_token_store(std::string path) {
  if (path.empty()) throw UsageError("the path of the token file is empty");
  return std::make_shared<FileTokenStore>(path_to_utf8(absolute(path_from_utf8(path))));
}

}  // namespace parley
