#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <string>
#include <vector>

#include "client/json/storage.hpp"
#include "client/session/pipeline.hpp"

namespace parley::internal {

inline const std::string& identity_of(const Tool& tool) { return tool.name; }
inline const std::string& identity_of(const Prompt& prompt) { return prompt.name; }
inline const std::string& identity_of(const Resource& resource) { return resource.uri; }
inline const std::string& identity_of(const ResourceTemplate& family) { return family.uri_template; }

/// One page, undecoded.
Async<Json> fetch_page(Operation& operation, Action action, Cursor cursor, bool fresh);

/// Decides how far to follow a list's cursors.
class PageWalk {
 public:
  PageWalk(Operation& operation, std::string_view method) noexcept : operation_(operation), method_(method) {}

  /// Whether this entry is the first with its name. If so, the name must stay where it is until the walk ends.
  bool is_new(std::string_view identity);
  /// Whether to fetch the page at `next`. Throws `LimitError` when the list is too long.
  bool goes_on(const Json& page, const Cursor& next);
  void expect(std::size_t entries) { seen_.reserve(seen_.size() + entries); }
  [[nodiscard]] std::size_t entries() const noexcept { return seen_.size(); }

 private:
  Operation& operation_;
  std::string_view method_;
  boost::unordered_flat_set<std::string_view> seen_;
  boost::unordered_flat_set<std::string> cursors_;
  std::size_t seen_before_page_ = 0;
  std::size_t pages_ = 0;
  std::size_t bytes_ = 0;
};

template <class Item>
Async<Page<Item>> list_page(Operation& operation, Action action, Cursor cursor) {
  const Json page = co_await fetch_page(operation, action, std::move(cursor), false);
  co_return operation.decode<Page<Item>>(page);
}

template <class Item>
void drop_repeats(std::vector<Item>& items, PageWalk& walk) {
  walk.expect(items.size());
  auto kept = items.begin();
  for (Item& item : items) {
    if (&*kept != &item) *kept = std::move(item);
    if (walk.is_new(identity_of(*kept))) ++kept;
  }
  items.erase(kept, items.end());
}

template <class Item>
Async<std::vector<Item>> walk_pages(Operation& operation, Action action, bool fresh, std::vector<Json>* raw) {
  std::vector<std::vector<Item>> pages;
  PageWalk walk(operation, find_method(action, operation.session().revision())->name);
  for (Cursor cursor;;) {
    const Json json = co_await fetch_page(operation, action, cursor, fresh);
    auto page = operation.decode<Page<Item>>(json);
    if (raw != nullptr) raw->push_back(json[list_key(static_cast<const Item*>(nullptr))]);
    drop_repeats(pages.emplace_back(std::move(page.items)), walk);
    if (!walk.goes_on(json, page.next_cursor)) break;
    cursor = std::move(page.next_cursor);
  }
  std::vector<Item> items = std::move(pages.front());
  items.reserve(walk.entries());
  for (std::vector<Item>& page : pages) std::ranges::move(std::exchange(page, {}), std::back_inserter(items));
  co_return items;
}

/// Every entry of every page, each once. `raw`, if given, gets each page's array as it came.
template <class Item>
Async<std::vector<Item>> list_all(Operation& operation, Action action, bool fresh, std::vector<Json>* raw) {
  try {
    co_return co_await walk_pages<Item>(operation, action, fresh, raw);
  } catch (const RpcError& error) {
    if (error.code() != rpc_code::invalid_params) throw;
  }
  // A cursor has gone stale, perhaps in a cached page.
  if (raw != nullptr) raw->clear();
  co_return co_await walk_pages<Item>(operation, action, true, raw);
}

template <class Item>
Call<std::vector<Item>> start_list(const std::shared_ptr<Session>& session, Action action, CallOptions&& options) {
  return start(session, action, std::move(options), list_all<Item>, action, false, nullptr);
}

template <class Item>
Call<Page<Item>> start_page(const std::shared_ptr<Session>& session, Action action, Cursor cursor,
                            CallOptions&& options) {
  return start(session, action, std::move(options), list_page<Item>, action, std::move(cursor));
}

}  // namespace parley::internal
