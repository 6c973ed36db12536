#include "client/json/storage.hpp"

#include <bit>
#include <cstdint>
#include <limits>
#include <new>

#include "parley/error.hpp"

namespace parley::internal {
namespace {

constexpr std::size_t widest_without_index = 16;

// Seeded by an address, which varies from run to run, so that a server cannot prepare keys that collide.
std::uint64_t hash_key(std::string_view key) noexcept {
  static const char seed = 0;
  std::uint64_t hash = std::bit_cast<std::uintptr_t>(&seed);
  for (const char byte : key) hash = std::rotl((hash ^ static_cast<unsigned char>(byte)) * 0x9E3779B97F4A7C15U, 29);
  return hash * 0x9E3779B97F4A7C15U;
}

// The index lies just before the members. A slot holds a member's position plus one, or zero.
std::uint32_t& slot_for(const JsonNode& object, std::string_view key) noexcept {
  const std::size_t slots = std::size_t{1} << object.index_bits;
  Json::Member* members = members_of(object);
  auto* index = static_cast<std::uint32_t*>(static_cast<void*>(members)) - slots;
  std::size_t at = hash_key(key) >> (64U - object.index_bits);
  while (index[at] != 0 && members[index[at] - 1].key != key) at = (at + 1) & (slots - 1);
  return index[at];
}

Json::Member* scan_members(const JsonNode& object, std::string_view key) noexcept {
  for (Json::Member& member : std::span(members_of(object), object.size))
    if (member.key.size() == key.size() && (key.empty() || member.key.back() == key.back()) && member.key == key)
      return &member;
  return nullptr;
}

}  // namespace

Storage* Storage::create(std::size_t bytes) {
  auto* memory = static_cast<std::byte*>(::operator new(sizeof(Storage) + bytes));
  auto* storage = new (memory) Storage;
  storage->free_ = {memory + sizeof(Storage), bytes};
  storage->block_bytes_ = bytes;
  return storage;
}

void Storage::destroy(Storage* storage) noexcept {
  const JsonNode& built = storage->built;
  if (built.type == JsonType::array) {
    std::destroy_n(static_cast<const Json*>(built.data), built.size);
  } else {
    for (Json::Member& member : std::span(members_of(built), built.size)) {
      disown(member.value, *storage);
      std::destroy_at(&member);
    }
  }
  while (storage->blocks_ != nullptr) ::operator delete(std::exchange(storage->blocks_, storage->blocks_->previous));
  storage->~Storage();
  ::operator delete(storage);
}

void Storage::grow(std::size_t bytes) {
  constexpr std::size_t cut_from_text = 16384;
  const std::size_t start = aligned(text.size());
  if (const std::size_t end = start + std::max(bytes, cut_from_text); end <= text.capacity()) {
    text.resize(end);
    free_ = std::as_writable_bytes(std::span(text).subspan(start));
    return;
  }
  const std::size_t so_far = text.capacity() + block_bytes_;
  bytes = std::max(bytes, so_far < largest_kept_block ? roomy_block(so_far, 4) : so_far / 4);
  block_bytes_ += bytes;
  auto* memory = static_cast<std::byte*>(::operator new(sizeof(Block) + bytes));
  blocks_ = new (memory) Block{blocks_};
  free_ = {memory + sizeof(Block), bytes};
}

void allocate_members(JsonNode& object, Storage& storage, std::size_t capacity) {
  const bool wide = capacity > widest_without_index;
  object.index_bits = wide ? static_cast<std::uint8_t>(std::bit_width(capacity + capacity / 2)) : std::uint8_t{0};
  const std::size_t slots = wide ? std::size_t{1} << object.index_bits : 0;
  auto* index =
      static_cast<std::uint32_t*>(storage.allocate(slots * sizeof(std::uint32_t) + capacity * sizeof(Json::Member)));
  std::uninitialized_fill_n(index, slots, 0);
  object.data = index + slots;
  object.storage = &storage;
  object.size = 0;
}

std::pair<Json::Member*, bool> find_or_add_member(JsonNode& object, std::string_view key) noexcept {
  if (object.index_bits != 0) {
    std::uint32_t& slot = slot_for(object, key);
    if (slot != 0) return {members_of(object) + slot - 1, false};
    slot = object.size + 1;
  } else if (Json::Member* member = scan_members(object, key)) {
    return {member, false};
  }
  return {add_member(object, key), true};
}

std::uint32_t node_size(std::size_t size) {
  if (size >= std::numeric_limits<std::uint32_t>::max()) throw UsageError("a JSON value is limited to 4 GiB");
  return static_cast<std::uint32_t>(size);
}

std::size_t retained_bytes(const Json& json) noexcept {
  const auto* storage = static_cast<const Storage*>(JsonAccess::node(json).storage);
  return storage == nullptr ? 0 : storage->size();
}

}  // namespace parley::internal

namespace parley {

void Json::release() const noexcept {
  // The last owner has nobody to race with.
  std::atomic<std::size_t>& references = node_.storage->references;
  if (references.load(std::memory_order_acquire) == 1 || references.fetch_sub(1, std::memory_order_acq_rel) == 1)
    internal::Storage::destroy(static_cast<internal::Storage*>(node_.storage));
}

const Json* Json::find_in_index(std::string_view key) const noexcept {
  const std::uint32_t slot = internal::slot_for(node_, key);
  return slot == 0 ? nullptr : &members()[slot - 1].value;
}

}  // namespace parley
