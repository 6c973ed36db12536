#pragma once

#include <memory>
#include <optional>

#include "client/runtime/async.hpp"
#include "parley/token_store.hpp"

namespace parley::internal {

/// One key of a store, used from a loop. Credentials that the store fails to save stay here, and are what `load` gives
/// until they are saved or someone else changes the entry. Let each coroutine end before starting another.
class StoreEntry {
 public:
  StoreEntry(Loop& loop, std::shared_ptr<TokenStore> store, TokenKey key, std::string server)
      : loop_(loop), store_(std::move(store)), key_(std::move(key)), server_(std::move(server)) {}

  [[nodiscard]] const TokenKey& key() const noexcept { return key_; }
  [[nodiscard]] bool has_unsaved() const noexcept { return unsaved_.has_value(); }

  Async<Credentials> load();
  Async<> lock();
  void unlock();

  // These need the lock, and a `load` since it was taken.
  /// Throws what `save` would, and leaves the entry as it is.
  Async<> check_writable();
  Async<> save(Credentials credentials);

 private:
  Loop& loop_;
  const std::shared_ptr<TokenStore> store_;
  const TokenKey key_;
  const std::string server_;  ///< The URL that saved tokens are marked with.
  TokenStore::Lock lock_;
  std::optional<Credentials> in_store_;
  std::optional<Credentials> unsaved_;
};

}  // namespace parley::internal
