#include "transports/oauth/store_entry.hpp"

#include "client/runtime/outside.hpp"

namespace parley::internal {

Async<Credentials> StoreEntry::load() {
  auto loading = outside(loop_, [this] { return store_->load(key_); });
  try {
    const std::optional<Credentials> loaded = co_await loading;
    if (loaded != in_store_) unsaved_.reset();
    in_store_ = loaded;
  } catch (const std::exception&) {
    if (!unsaved_) throw;
  }
  co_return unsaved_.value_or(in_store_.value_or(Credentials()));
}

Async<> StoreEntry::lock() {
  auto locking = outside(loop_, [this] { return store_->lock(key_); });
  try {
    lock_ = co_await locking;
  } catch (const std::exception&) {
    // Nobody else has the unsaved token, so nobody else can spend it.
    if (!unsaved_) throw;
  }
}

void StoreEntry::unlock() {
  if (!lock_) return;
  loop_.run_outside(WorkKind::library, [store = store_, lock = std::move(lock_)]() mutable { lock.reset(); });
}

Async<> StoreEntry::check_writable() {
  return outside(loop_, [this] {
    store_->save(key_, in_store_.value_or(Credentials()));
    if (!in_store_) store_->erase(key_);
  });
}

Async<> StoreEntry::save(Credentials credentials) {
  credentials.server = server_;
  unsaved_ = std::move(credentials);
  auto saving = outside(loop_, [this] { store_->save(key_, *unsaved_); });
  co_await saving;
  in_store_ = std::exchange(unsaved_, std::nullopt);
}

}  // namespace parley::internal
