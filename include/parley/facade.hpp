#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parley/json.hpp"
#include "parley/methods.hpp"

namespace parley {

namespace internal {
class Session;
}

/// The base of `Tools`, `Resources` and the rest: a cheap handle on a client, safe from any thread. A method whose
/// capability the server never declared throws `CapabilityError` and sends nothing, in its `_async` form too. Once the
/// client is closed, calls fail with `ConnectionError`.
class Facade {
 public:
  /// True when the server declared this facade's capability.
  explicit operator bool() const noexcept;

 protected:
  Facade(std::shared_ptr<internal::Session> session, Action basic) noexcept
      : session_(std::move(session)), basic_(basic) {}
  [[nodiscard]] const std::shared_ptr<internal::Session>& session() const noexcept { return session_; }

 private:
  std::shared_ptr<internal::Session> session_;
  Action basic_;
};

/// Where a page starts. Absent for the first page; an empty string is a cursor like any other.
using Cursor = std::optional<std::string>;

/// One page of a list.
template <class Item>
struct Page {
  std::vector<Item> items{};
  Cursor next_cursor{};  ///< Absent on the last page.
  std::optional<std::int64_t> ttl_ms{};
  std::optional<std::string> cache_scope{};
  Json meta{};
  Json extra{};

  void fields(auto& field) {
    field.ignore("resultType");
    field.defaulted(list_key(static_cast<const Item*>(nullptr)), items);
    field.defaulted("nextCursor", next_cursor);
    field("ttlMs", ttl_ms);
    field("cacheScope", cache_scope);
    field.sparse("_meta", meta);
    field.rest(extra);
  }
};

}  // namespace parley
