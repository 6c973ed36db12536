#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "parley/token_store.hpp"

namespace parley {
namespace {

class MemoryTokenStore final : public TokenStore, public std::enable_shared_from_this<MemoryTokenStore> {
 public:
  std::optional<Credentials> load(const TokenKey& key) override {
    const std::lock_guard guard(mutex_);
    const auto entry = entries_.find(key);
    return entry != entries_.end() ? std::optional(entry->second) : std::nullopt;
  }

  void save(const TokenKey& key, const Credentials& credentials) override {
    const std::lock_guard guard(mutex_);
    entries_[key] = credentials;
  }

  void erase(const TokenKey& key) override {
    const std::lock_guard guard(mutex_);
    entries_.erase(key);
  }

  Lock lock(const TokenKey& key) override {
    std::unique_lock guard(mutex_);
    unlocked_.wait(guard, [&] { return locked_.insert(key).second; });
    return {this, [self = shared_from_this(), key](void* /*unused*/) { self->unlock(key); }};
  }

  std::vector<TokenKey> keys() override {
    const std::lock_guard guard(mutex_);
    std::vector<TokenKey> all;
    for (const auto& entry : entries_) all.push_back(entry.first);
    return all;
  }

 private:
  void unlock(const TokenKey& key) {
    const std::lock_guard guard(mutex_);
    locked_.erase(key);
    unlocked_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable unlocked_;
  std::map<TokenKey, Credentials> entries_;
  std::set<TokenKey> locked_;
};

}  // namespace

std::shared_ptr<TokenStore> memory_token_store() { return std::make_shared<MemoryTokenStore>(); }

}  // namespace parley
