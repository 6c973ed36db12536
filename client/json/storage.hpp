#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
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
  static Json::Member* scan(std::span<Json::Member> members, std::string_view key) noexcept {
    return const_cast<Json::Member*>(Json::scan(members, key));  // NOLINT(*-const-cast)
  }
};

/// The memory behind values: a bump allocator whose first block follows it in the same allocation.
class Storage : public detail::JsonStorage {
 public:
  /// A node that lies in a storage and refers to that same one counts no reference. Others do, until it is destroyed.
  static Storage* create(std::size_t bytes) {
    auto* memory = static_cast<std::byte*>(::operator new(sizeof(Storage) + bytes));
    auto* storage = new (memory) Storage;
    storage->free_ = {memory + sizeof(Storage), bytes};
    storage->block_bytes_ = bytes;
    return storage;
  }
  static void destroy(Storage* storage) noexcept;

  void* allocate(std::size_t bytes) {
    bytes = aligned(bytes);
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

  /// The memory that this holds itself, without that of its children.
  [[nodiscard]] std::size_t size() const noexcept;

  std::string text;             ///< Adopted, so that large text is not copied. Blocks are cut from its spare capacity.
  JsonNode built;               ///< The container whose children this storage owns.
  std::size_t capacity = 0;     ///< Children that fit in it. An erased member's room is not used again.
  std::uint32_t front_gap = 0;  ///< Places that erasing has left empty before its first member.

 private:
  struct Block {
    Block* previous;
  };
  static constexpr std::size_t aligned(std::size_t bytes) noexcept {
    return (bytes + alignof(Json) - 1) & ~(alignof(Json) - 1);
  }
  void grow(std::size_t bytes);

  std::span<std::byte> free_;
  Block* blocks_ = nullptr;
  std::size_t block_bytes_ = 0;
};

inline Json::Member* members_of(const JsonNode& object) noexcept {
  return static_cast<Json::Member*>(const_cast<void*>(object.data));  // NOLINT(*-const-cast)
}

/// Empties a node that lies in `storage`, if it counts no reference, so that it can be destroyed or replaced.
inline void disown(Json& child, const Storage& storage) noexcept {
  if (JsonAccess::node(child).storage == &storage) JsonAccess::node(child) = {};
}

/// Up to here, a scan is as quick as hashing the key.
inline constexpr std::size_t widest_without_index = 16;

/// Gives a wide object an empty index, with the room for its members behind it.
void allocate_index(JsonNode& object, Storage& storage, std::size_t capacity);
/// The member of a wide object with this key. If there is none, the index points the key at the next free place.
Json::Member* find_or_index_member(const JsonNode& object, std::string_view key) noexcept;

/// Gives an empty object node room for `capacity` members.
inline void allocate_members(JsonNode& object, Storage& storage, std::size_t capacity) {
  object.storage = &storage;
  if (capacity > widest_without_index) {
    allocate_index(object, storage, capacity);
  } else {
    object.data = storage.allocate(capacity * sizeof(Json::Member));
  }
}

/// Appends a member with a null value to an object that has room, and does nothing about an index.
inline Json::Member* add_member(JsonNode& object, std::string_view key) noexcept {
  return new (members_of(object) + object.size++) Json::Member{key, nullptr};
}

/// The member with this key. If there is none, adds one with a null value and the very `key` view.
inline std::pair<Json::Member*, bool> find_or_add_member(JsonNode& object, std::string_view key) noexcept {
  Json::Member* const found = object.index_bits != 0 ? find_or_index_member(object, key)
                                                     : JsonAccess::scan({members_of(object), object.size}, key);
  return {found != nullptr ? found : add_member(object, key), found == nullptr};
}

/// Removes a member, which must be there, from a built object that nothing shares.
void remove_member(JsonNode& object, std::string_view key) noexcept;

[[noreturn]] void refuse_size();
/// A count as a node stores it. Throws `UsageError` from 2^32 up.
inline std::uint32_t node_size(std::size_t size) {
  if (size >= std::numeric_limits<std::uint32_t>::max()) refuse_size();
  return static_cast<std::uint32_t>(size);
}

/// The memory that a value keeps alive: every document that a part of it came from, each counted once.
std::size_t retained_bytes(const Json& json);

}  // namespace parley::internal
