#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "client/runtime/loop.hpp"
#include "parley/json.hpp"
#include "parley/methods.hpp"

namespace parley::internal {

/// Results that the server said stay fresh for a while. One client has one, so it never spans two users.
class ResultCache {
 public:
  /// Names a request, and remembers how current the cache was when it started.
  struct Ticket {
    using Key = std::tuple<Action, std::string, std::string>;
    Key key;
    std::uint64_t version;
  };

  ResultCache(std::size_t max_bytes, bool keeps_private) : max_bytes_(max_bytes), keeps_private_(keeps_private) {}

  [[nodiscard]] Ticket ticket(const Method& method, const Json& params, const Json& meta);
  [[nodiscard]] std::optional<Json> find(const Ticket& ticket, TimePoint now);
  /// Keeps the result if its hints allow that, and nothing was evicted since the ticket was made.
  void store(const Ticket& ticket, const Json& result, TimePoint now);

  /// Drops the results of an action, or only those for one URI. An extension's results go by its method's name.
  void evict(Action action, std::optional<std::string_view> uri = {});
  void clear();

 private:
  struct Entry {
    Json result;
    TimePoint expiry;
    std::size_t bytes;
    std::list<const Ticket::Key*>::iterator use;
  };
  using Entries = std::map<Ticket::Key, Entry>;
  Entries::iterator erase(Entries::iterator entry);

  std::size_t max_bytes_;
  bool keeps_private_;
  std::size_t bytes_ = 0;
  Entries entries_;
  std::list<const Ticket::Key*> by_last_use_;
  std::map<Action, std::uint64_t> versions_;
};

}  // namespace parley::internal
