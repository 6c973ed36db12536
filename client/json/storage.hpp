#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "parley/json.hpp"

namespace parley::internal {

using detail::JsonNode;

/// Lets the JSON module reach inside a value.
struct JsonAccess {
  static const JsonNode& node(const Json& json) noexcept { return json.node_; }
  static JsonNode& node(Json& json) noexcept { return json.node_; }
  /// Takes over a reference that the caller holds, or none if the result is never destroyed.
  static Json adopt(const JsonNode& node) noexcept { return Json(node); }
};

/// The memory behind values: a bump allocator whose first block follows it in the same allocation.
class Storage : public detail::JsonStorage {
 public:
  /// A parsed document's nodes count no references. Those of a built container do, and are destroyed with it.
  static Storage* create(std::size_t bytes);
  static void destroy(Storage* storage) noexcept;

  void* allocate(std::size_t bytes) {
    bytes = (bytes + alignof(Json) - 1) & ~(alignof(Json) - 1);
    if (bytes > free_.size()) grow(bytes);
    void* block = free_.data();
    free_ = free_.subspan(bytes);
    return block;
  }
  std::string_view copy(std::string_view source) {
    auto* bytes = static_cast<char*>(allocate(source.size()));
    std::copy(source.begin(), source.end(), bytes);
    return {bytes, source.size()};
  }

  std::string text;          ///< Adopted, so that large text is not copied.
  JsonNode built;            ///< The container whose children this storage owns.
  std::size_t capacity = 0;  ///< Children that fit in it.
  std::size_t held = 0;      ///< Bytes allocated.

 private:
  struct Block {
    Block* previous;
  };
  void grow(std::size_t bytes);

  std::span<std::byte> free_;
  Block* blocks_ = nullptr;
};

/// Gives an object node room for `capacity` members, and an empty index if that is wide.
void allocate_members(JsonNode& object, Storage& storage, std::size_t capacity);

/// The member with this key. If there is none, adds one with a null value and the very `key` view.
std::pair<Json::Member*, bool> find_or_add_member(JsonNode& object, std::string_view key) noexcept;

/// A count as a node stores it. Throws `UsageError` from 2^32 up.
std::uint32_t node_size(std::size_t size);

/// About how much memory a value keeps alive, its whole document included.
std::size_t retained_bytes(const Json& json) noexcept;

/// A copy that shares no memory, so that a small part does not keep a large document alive.
Json detached(const Json& json);

}  // namespace parley::internal
