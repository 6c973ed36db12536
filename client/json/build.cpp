// Making and changing values. A container is changed in place only when nothing else shares it.
#include <algorithm>
#include <new>

#include "client/json/storage.hpp"

namespace parley {
namespace {

using internal::JsonAccess;
using internal::JsonNode;
using internal::Storage;

/// Shorter text is cheaper to copy than to keep in an allocation of its own.
constexpr std::size_t shortest_adopted_text = 256;

Storage& storage_of(const JsonNode& node) { return *static_cast<Storage*>(node.storage); }

bool sole_owner(const JsonNode& node) {
  return node.storage != nullptr && storage_of(node).capacity != 0 &&
         node.storage->references.load(std::memory_order_acquire) == 1;
}

bool can_grow_in_place(const JsonNode& node) { return sole_owner(node) && node.size < storage_of(node).capacity; }

Json array_with_room(std::size_t capacity) {
  JsonNode node;
  node.type = JsonType::array;
  if (capacity != 0) {
    Storage* storage = Storage::create(internal::node_size(capacity) * sizeof(Json));
    storage->capacity = capacity;
    node.storage = storage;
    node.data = storage->allocate(capacity * sizeof(Json));
    storage->built.type = JsonType::array;
    storage->built.data = node.data;
  }
  return JsonAccess::adopt(node);
}

Json object_with_room(std::size_t capacity, std::size_t text_bytes = 0) {
  // Longer keys only cost a second block.
  constexpr std::size_t typical_key = 16;
  if (capacity == 0) return {};
  Storage* storage = Storage::create(internal::node_size(capacity) * (sizeof(Json::Member) + typical_key) + text_bytes);
  storage->capacity = capacity;
  JsonNode node;
  node.storage = storage;
  Json object = JsonAccess::adopt(node);
  internal::allocate_members(JsonAccess::node(object), *storage, capacity);
  storage->built.data = JsonAccess::node(object).data;
  return object;
}

void append(Json& array, Json item) {
  JsonNode& node = JsonAccess::node(array);
  new (const_cast<Json*>(array.end())) Json(std::move(item));  // NOLINT(*-const-cast)
  storage_of(node).built.size = ++node.size;
}

/// Where the value for a key goes, in an object that has room. It holds no reference.
Json* place_for(Json& object, std::string_view key) {
  JsonNode& node = JsonAccess::node(object);
  Storage& storage = storage_of(node);
  const auto [member, added] = internal::find_or_add_member(node, key);
  storage.built.size = node.size;
  if (added) {
    member->key = storage.copy(key);
  } else {
    internal::disown(member->value, storage);
    member->value = nullptr;
  }
  return &member->value;
}

std::size_t text_bytes_of(std::initializer_list<Json::Entry> entries) {
  std::size_t bytes = 0;
  for (const Json::Entry& entry : entries) bytes += entry.text.size() + alignof(Json);
  return bytes;
}

std::size_t room_to_grow(std::size_t size) { return std::max<std::size_t>(4, size * 2); }

}  // namespace

// Every call builds two of these, so its helpers are inlined.
[[gnu::flatten]] Json::Json(std::initializer_list<Entry> entries)
    : Json(object_with_room(entries.size(), text_bytes_of(entries))) {
  for (const Entry& entry : entries) {
    Json* const place = place_for(*this, entry.key);
    if (entry.text.empty()) {
      new (place) Json(entry.value);
    } else {
      const std::uint32_t size = internal::node_size(entry.text.size());
      place->node_ = {{storage_of(node_).copy(entry.text).data()}, node_.storage, size, JsonType::string};
    }
  }
}

Json::Json(std::string_view text) {
  node_.type = JsonType::string;
  node_.size = internal::node_size(text.size());
  Storage* storage = Storage::create(text.size() + alignof(Json));
  node_.storage = storage;
  node_.data = storage->copy(text).data();
}

Json::Json(std::string&& text) : Json(text.size() < shortest_adopted_text ? std::string_view(text) : "") {
  if (text.size() < shortest_adopted_text) return;
  node_.size = internal::node_size(text.size());
  node_.data = (storage_of(node_).text = std::move(text)).data();
}

Json Json::array(std::initializer_list<Json> items) {
  Json result = array_with_room(items.size());
  for (const Json& item : items) append(result, item);
  return result;
}

Json& Json::push_back(Json item) {
  if (!is_array()) mismatch("an array");
  if (!can_grow_in_place(node_)) {
    Json larger = array_with_room(room_to_grow(size()));
    for (const Json& old : *this) append(larger, old);
    *this = std::move(larger);
  }
  append(*this, std::move(item));
  return *this;
}

Json& Json::set(std::string_view key, Json value) {
  if (!is_object()) mismatch("an object");
  if (can_grow_in_place(node_)) {
    new (place_for(*this, key)) Json(std::move(value));
    return *this;
  }
  // The key may point into the old object, so that one is replaced last.
  Json larger = object_with_room(room_to_grow(size()));
  for (const Member& old : members()) new (place_for(larger, old.key)) Json(old.value);
  new (place_for(larger, key)) Json(std::move(value));
  return *this = std::move(larger);
}

Json& Json::erase(std::string_view key) {
  if (!contains(key)) return *this;
  // An object that has shrunk to a quarter is copied instead, which gives its memory back.
  if (sole_owner(node_) && size() > (storage_of(node_).capacity + storage_of(node_).front_gap) / 4) {
    internal::remove_member(node_, key);
    return *this;
  }
  Json others = object_with_room(size());
  for (const Member& old : members())
    if (old.key != key) new (place_for(others, old.key)) Json(old.value);
  return *this = std::move(others);
}

}  // namespace parley
