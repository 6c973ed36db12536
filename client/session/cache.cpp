#include "client/session/cache.hpp"

#include <algorithm>

#include "client/json/storage.hpp"

namespace parley::internal {

ResultCache::Ticket ResultCache::ticket(const Method& method, const Json& params, const Json& meta) {
  // Trace context differs on every call and changes no result. Other `_meta` might.
  Json relevant = meta;
  for (const std::string_view key : {"traceparent", "tracestate", "baggage"}) relevant.erase(key);
  const std::string_view group = method.action == Action::extension ? method.name : params["uri"].string_or("");
  return {{method.action, std::string(group), params.dump() + relevant.dump()}, versions_[method.action]};
}

std::optional<Json> ResultCache::find(const Ticket& ticket, TimePoint now) {
  const auto found = entries_.find(ticket.key);
  if (found == entries_.end()) return std::nullopt;
  if (now >= found->second.expiry) {
    erase(found);
    return std::nullopt;
  }
  by_last_use_.splice(by_last_use_.end(), by_last_use_, found->second.use);
  return found->second.result;
}

void ResultCache::store(const Ticket& ticket, const Json& result, TimePoint now) {
  if (const auto old = entries_.find(ticket.key); old != entries_.end()) erase(old);
  const double ttl = result["ttlMs"].is_number() ? result["ttlMs"].as_double() : 0;
  const auto& [action, uri, request] = ticket.key;
  const std::size_t bytes = retained_bytes(result) + uri.size() + request.size() + sizeof(Entries::value_type);
  if (!(ttl >= 1) || ticket.version != versions_[action] || bytes > max_bytes_) return;
  if (!keeps_private_ && result["cacheScope"] != "public") return;

  while (bytes_ + bytes > max_bytes_) erase(entries_.find(*by_last_use_.front()));
  const std::chrono::milliseconds lifetime(static_cast<std::int64_t>(std::min(ttl, 1e15)));
  const auto added = entries_.emplace(ticket.key, Entry{result, Loop::after(now, lifetime), bytes, {}}).first;
  added->second.use = by_last_use_.insert(by_last_use_.end(), &added->first);
  bytes_ += bytes;
}

void ResultCache::evict(Action action, std::optional<std::string_view> uri) {
  ++versions_[action];
  auto entry = entries_.lower_bound({action, std::string(uri.value_or("")), ""});
  while (entry != entries_.end() && std::get<0>(entry->first) == action && (!uri || std::get<1>(entry->first) == *uri))
    entry = erase(entry);
}

void ResultCache::clear() {
  for (auto& [action, version] : versions_) ++version;
  entries_.clear();
  by_last_use_.clear();
  bytes_ = 0;
}

ResultCache::Entries::iterator ResultCache::erase(Entries::iterator entry) {
  bytes_ -= entry->second.bytes;
  by_last_use_.erase(entry->second.use);
  return entries_.erase(entry);
}

}  // namespace parley::internal
