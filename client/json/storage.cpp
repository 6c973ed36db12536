#include "client/json/storage.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <unordered_set>
#include <vector>

#include "client/base/growth.hpp"
#include "client/json/parse.hpp"
#include "parley/error.hpp"

namespace parley::internal {
namespace {

/// Below this, blocks lie side by side in pages that are in use. Above it, room that is never written costs nothing.
constexpr std::size_t smallest_roomy_block = std::size_t{64} << 10U;
/// glibc gives blocks of 32 MiB and more straight back to the system.
constexpr std::size_t largest_roomy_block = std::size_t{31} << 20U;
/// Enough to outweigh a message's text, its nodes and the copies that decoding makes, all together.
constexpr std::size_t roomy_factor = 8;

/// The one rule for how much to allocate for `bytes` of a message. glibc keeps freed memory only up to twice the
/// largest block freed so far. So one block that is larger than all else in a message's life saves the next message
/// from faulting every page in afresh, which would take longer than parsing.
constexpr std::size_t roomy_block(std::size_t bytes) noexcept {
  if (bytes < smallest_roomy_block || bytes > largest_roomy_block) return bytes;
  return std::min(bytes * roomy_factor, largest_roomy_block);
}

/// What a block's unwritten room costs.
constexpr std::size_t cost_of_room(std::size_t bytes) noexcept { return std::min(bytes, smallest_roomy_block); }

// Seeded by an address, which varies from run to run, so that a server cannot prepare keys that collide.
std::uint64_t hash_key(std::string_view key) noexcept {
  static const char seed = 0;
  std::uint64_t hash = std::bit_cast<std::uintptr_t>(&seed);
  for (const char byte : key) hash = std::rotl((hash ^ static_cast<unsigned char>(byte)) * 0x9E3779B97F4A7C15U, 29);
  return hash * 0x9E3779B97F4A7C15U;
}

/// The hash table of a wide object, with linear probing. It lies just before the places for the members, and a slot
/// holds the number of a place plus one, or zero.
class MemberIndex {
 public:
  explicit MemberIndex(const JsonNode& object) noexcept
      : places_(members_of(object) - static_cast<const Storage*>(object.storage)->front_gap),
        bits_(object.index_bits),
        slots_(static_cast<std::uint32_t*>(static_cast<void*>(places_)) - (std::size_t{1} << bits_),
               std::size_t{1} << bits_) {}

  /// The slot that holds the key, or the empty one where it would go.
  [[nodiscard]] std::uint32_t& slot_for(std::string_view key) const noexcept {
    std::size_t at = home_of(key);
    while (slots_[at] != 0 && member_in(slots_[at])->key != key) at = wrapped(at + 1);
    return slots_[at];
  }
  [[nodiscard]] Json::Member* member_in(std::uint32_t slot) const noexcept { return places_ + slot - 1; }
  [[nodiscard]] std::uint32_t slot_value(const Json::Member* member) const noexcept {
    return static_cast<std::uint32_t>(member - places_) + 1;
  }

  /// Empties a slot, and closes the gap so that no search for a later key stops short at it.
  void clear(const std::uint32_t& slot) const noexcept {
    auto gap = static_cast<std::size_t>(&slot - slots_.data());
    for (std::size_t at = wrapped(gap + 1); slots_[at] != 0; at = wrapped(at + 1))
      if (wrapped(at - home_of(member_in(slots_[at])->key)) >= wrapped(at - gap))
        slots_[std::exchange(gap, at)] = slots_[at];
    slots_[gap] = 0;
  }

  /// Notes that these members are about to move one place: `step` is 1 or -1.
  void shift(std::span<const Json::Member> members, int step) const noexcept {
    // Looking up one key costs as much as sweeping about this many slots.
    constexpr std::size_t slots_per_lookup = 128;
    const auto change = static_cast<std::uint32_t>(step);
    if (members.size() * slots_per_lookup < slots_.size()) {
      // The member next to the free place goes first, so that no two slots hold one value.
      for (std::size_t count = 0; count < members.size(); ++count)
        slot_of(members[step < 0 ? count : members.size() - 1 - count]) += change;
      return;
    }
    const std::uint32_t first = slot_value(members.data());
    const auto count = static_cast<std::uint32_t>(members.size());
    for (std::uint32_t& slot : slots_) slot += slot - first < count ? change : 0;
  }

 private:
  [[nodiscard]] std::size_t home_of(std::string_view key) const noexcept { return hash_key(key) >> (64U - bits_); }
  [[nodiscard]] std::size_t wrapped(std::size_t at) const noexcept { return at & (slots_.size() - 1); }
  [[nodiscard]] std::uint32_t& slot_of(const Json::Member& member) const noexcept {
    std::size_t at = home_of(member.key);
    while (slots_[at] != slot_value(&member)) at = wrapped(at + 1);
    return slots_[at];
  }

  Json::Member* places_;
  unsigned bits_;
  std::span<std::uint32_t> slots_;
};

const Storage* storage_behind(const Json& json) noexcept {
  return static_cast<const Storage*>(JsonAccess::node(json).storage);
}

}  // namespace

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

std::size_t Storage::size() const noexcept {
  const std::size_t written = text.size() + block_bytes_ - free_.size();
  return sizeof(Storage) + written + cost_of_room(free_.size()) + cost_of_room(text.capacity() - text.size());
}

void Storage::grow(std::size_t bytes) {
  // `resize` fills what it adds, so this is small enough to be in the cache still when the nodes are written.
  constexpr std::size_t cut_from_text = 16384;
  const std::size_t start = aligned(text.size());
  if (const std::size_t end = start + std::max(bytes, cut_from_text); end <= text.capacity()) {
    text.resize(end);
    free_ = std::as_writable_bytes(std::span(text).subspan(start));
    return;
  }
  const std::size_t so_far = text.capacity() + block_bytes_;
  // Past the largest roomy block, growing by a quarter keeps both the waste and the number of blocks low.
  bytes = std::max(bytes, so_far < largest_roomy_block ? roomy_block(so_far) : so_far / 4);
  block_bytes_ += bytes;
  auto* memory = static_cast<std::byte*>(::operator new(sizeof(Block) + bytes));
  blocks_ = new (memory) Block{blocks_};
  free_ = {memory + sizeof(Block), bytes};
}

void allocate_index(JsonNode& object, Storage& storage, std::size_t capacity) {
  object.index_bits = static_cast<std::uint16_t>(std::bit_width(capacity + capacity / 2));
  const std::size_t slots = std::size_t{1} << object.index_bits;
  auto* index =
      static_cast<std::uint32_t*>(storage.allocate(slots * sizeof(std::uint32_t) + capacity * sizeof(Json::Member)));
  object.data = std::uninitialized_fill_n(index, slots, 0);
}

Json::Member* find_or_index_member(const JsonNode& object, std::string_view key) noexcept {
  const MemberIndex index(object);
  std::uint32_t& slot = index.slot_for(key);
  if (slot != 0) return index.member_in(slot);
  slot = index.slot_value(members_of(object) + object.size);
  return nullptr;
}

void remove_member(JsonNode& object, std::string_view key) noexcept {
  auto& storage = *static_cast<Storage*>(object.storage);
  Json::Member* const member = find_or_add_member(object, key).first;
  const std::span<Json::Member> before(members_of(object), member);
  const std::span<Json::Member> after(member + 1, members_of(object) + object.size);
  const bool from_front = before.size() < after.size();
  const std::span<Json::Member> moving = from_front ? before : after;
  const int step = from_front ? 1 : -1;
  if (object.index_bits != 0) {
    const MemberIndex index(object);
    index.clear(index.slot_for(key));
    index.shift(moving, step);
  }
  disown(member->value, storage);
  std::destroy_at(member);
  // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): nothing points at a member, so its bytes can move.
  std::memmove(static_cast<void*>(moving.data() + step), moving.data(), moving.size_bytes());
  if (from_front) {
    object.data = members_of(object) + 1;
    ++storage.front_gap;
  }
  --storage.capacity;
  --object.size;
  storage.built.data = object.data;
  storage.built.size = object.size;
}

void make_room(std::string& message, std::size_t size, std::size_t expected) {
  // A quarter of a roomy block is enough to go on with: it still has space for the nodes behind the text.
  if (std::max(size, roomy_block(size) / 4) + parse_padding > message.capacity())
    reserve_growing(message, roomy_block(std::max(size, expected)) + parse_padding);
}

void refuse_size() { throw UsageError("a JSON value is limited to 4 GiB"); }

std::size_t retained_bytes(const Json& json) {
  const Storage* const root = storage_behind(json);
  if (root == nullptr) return 0;
  // A parsed document refers to no other.
  if (root->built.size == 0) return root->size();
  std::size_t bytes = 0;
  std::unordered_set<const Storage*> seen{nullptr, root};
  std::vector<const Storage*> pending{root};
  const auto note = [&](const Json& child) {
    if (seen.insert(storage_behind(child)).second) pending.push_back(storage_behind(child));
  };
  while (!pending.empty()) {
    const Storage& storage = *pending.back();
    pending.pop_back();
    bytes += storage.size();
    const JsonNode& built = storage.built;
    if (built.type == JsonType::array) {
      std::for_each_n(static_cast<const Json*>(built.data), built.size, note);
    } else {
      for (const Json::Member& member : std::span(members_of(built), built.size)) note(member.value);
    }
  }
  return bytes;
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
  const internal::MemberIndex index(node_);
  const std::uint32_t slot = index.slot_for(key);
  return slot == 0 ? nullptr : &index.member_in(slot)->value;
}

}  // namespace parley
