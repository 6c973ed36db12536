#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <span>

#include "client/base/doubles.hpp"
#include "client/base/utf8.hpp"
#include "client/json/number.hpp"
#include "client/json/parse.hpp"
#include "client/json/storage.hpp"

namespace parley::internal {

/// Turns RapidJSON's events into nodes. Strings stay where they are, in the storage's text.
class TreeBuilder {
 public:
  TreeBuilder(Storage& storage, const ParseOptions& options, Parsed& parsed) noexcept
      : storage_(storage),
        parsed_(parsed),
        depth_left_(options.max_depth),
        values_left_(options.max_values),
        unique_keys_(options.unique_keys) {}

  /// A key or a value that is known to be UTF-8.
  bool valid_string(std::string_view text) {
    return push(JsonType::string, text.data(), static_cast<std::uint32_t>(text.size()));
  }
  /// One that may have any bytes.
  bool string(std::string_view text) {
    if (valid_utf8_length(text) == text.size()) return valid_string(text);
    parsed_.invalid_utf8 = true;
    const std::string repaired = repair_utf8(text);
    return valid_string(storage_.copy({repaired.data(), node_size(repaired.size())}));
  }
  void note_lone_surrogate() noexcept { parsed_.lone_surrogate = true; }

  [[gnu::always_inline]] bool number(const NumberToken& token) {
    if (token.form != NumberToken::Form::integer) return add_real(token.text);
    const bool negative = token.text.front() == '-';
    const std::string_view digits = token.text.substr(negative ? 1 : 0);
    constexpr std::string_view largest = "18446744073709551615";
    if (digits.size() >= largest.size() && (digits.size() > largest.size() || digits > largest))
      return add_real(token.text);
    if (!negative) return add(token.magnitude);
    if (token.magnitude == 0 || token.magnitude > std::uint64_t{1} << 63U) return add_real(token.text);
    return add(static_cast<std::int64_t>(0 - token.magnitude));
  }
  bool non_finite(double value) {
    parsed_.non_finite = true;
    return add(value);
  }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }

  bool StartObject() { return StartArray(); }
  bool EndObject(unsigned count) {
    const std::span<const JsonNode> pairs(pop(std::size_t{count} * 2), std::size_t{count} * 2);
    if (count > widest_without_index || may_repeat_a_key(pairs)) return end_any_object(pairs);
    auto* const members = static_cast<Json::Member*>(storage_.allocate(count * sizeof(Json::Member)));
    for (std::size_t at = 0; at < count; ++at)
      new (members + at) Json::Member{key_of(pairs[2 * at]), JsonAccess::adopt(pairs[2 * at + 1])};
    return push(JsonType::object, members, count);
  }

  bool StartArray() {
    if (depth_left_-- != 0) return true;
    parsed_.too_deep = true;
    return false;
  }
  bool EndArray(unsigned count) {
    const JsonNode* nodes = pop(count);
    auto* items = static_cast<Json*>(storage_.allocate(count * sizeof(Json)));
    for (unsigned at = 0; at < count; ++at) new (items + at) Json(JsonAccess::adopt(nodes[at]));
    return push(JsonType::array, items, count);
  }
  // NOLINTEND(readability-identifier-naming)

  /// Where the opening quote of `Parsed::repeated_key` is.
  [[nodiscard]] std::size_t repeated_key_offset() const noexcept { return repeated_key_offset_; }

  /// The finished value. It counts no reference to its storage.
  [[nodiscard]] const JsonNode& root() const noexcept { return *bottom_; }

 private:
  struct FreeNodes {
    void operator()(JsonNode* nodes) const noexcept { std::free(nodes); }
  };

  static std::string_view key_of(const JsonNode& key) noexcept {
    return {static_cast<const char*>(key.data), key.size};
  }

  // Most keys differ in length, first letter or last from all the others, which shows without a search.
  static bool may_repeat_a_key(std::span<const JsonNode> pairs) noexcept {
    std::uint64_t seen = 0;
    for (std::size_t at = 0; at < pairs.size(); at += 2) {
      const std::string_view key = key_of(pairs[at]);
      const std::size_t letters = key.empty() ? 0 : static_cast<unsigned char>(key.front() * 3 + key.back());
      const std::uint64_t mark = std::uint64_t{1} << ((key.size() * 7 + letters) % 64);
      if ((seen & mark) != 0) return true;
      seen |= mark;
    }
    return false;
  }

  [[gnu::noinline]] bool end_any_object(std::span<const JsonNode> pairs) {
    JsonNode object;
    allocate_members(object, storage_, pairs.size() / 2);
    for (std::size_t at = 0; at < pairs.size(); at += 2) {
      const auto [member, added] = find_or_add_member(object, key_of(pairs[at]));
      if (!added && unique_keys_) return refuse_repeated(key_of(pairs[at]));
      JsonAccess::node(member->value) = pairs[at + 1];
    }
    return push(JsonType::object, object.data, object.size, object.index_bits);
  }

  bool add_real(std::string_view number) {
    const double real = leading_double(number).value;
    if (!add(real)) return false;
    // A short number of ordinary size comes back the same from its double. Any other remembers where its digits are.
    const bool ordinary = real == 0 ? number.find_first_of("eE") == std::string_view::npos
                                    : std::isnormal(real) && std::abs(real) < 0x1p53;
    if (!ordinary || number.size() > std::numeric_limits<double>::digits10) {
      top_[-1].storage = &storage_;
      top_[-1].size = static_cast<std::uint32_t>(number.data() - storage_.text.data());
    }
    return true;
  }

  [[gnu::noinline]] bool refuse_repeated(std::string_view key) {
    parsed_.repeated_key = key;
    // A key that had to be repaired is no longer in the text.
    if (!parsed_.invalid_utf8) repeated_key_offset_ = static_cast<std::size_t>(key.data() - storage_.text.data()) - 1;
    return false;
  }

  // Nodes are made where they stay, because copying one that was just written stalls the processor.
  bool add(auto scalar) {
    if (!room_for_one()) return false;
    new (top_++) Json(scalar);
    return true;
  }
  bool push(JsonType type, const void* data, std::uint32_t size, std::uint16_t index_bits = 0) {
    if (!room_for_one()) return false;
    new (top_++) JsonNode{{data}, &storage_, size, type, false, index_bits};
    return true;
  }
  bool room_for_one() {
    if (values_left_-- == 0) {
      parsed_.too_many = true;
      return false;
    }
    if (top_ == limit_) grow();
    return true;
  }
  /// The nodes last until the next push.
  const JsonNode* pop(std::size_t children) noexcept {
    ++depth_left_;
    return top_ -= children;
  }
  // `realloc` seldom has to copy, or to hold the old nodes beside the new.
  [[gnu::noinline]] void grow() {
    const auto size = static_cast<std::size_t>(top_ - bottom_);
    auto* const larger = static_cast<JsonNode*>(std::realloc(grown_.get(), 2 * size * sizeof(JsonNode)));
    if (larger == nullptr) throw std::bad_alloc();
    if (grown_.release() == nullptr) std::uninitialized_copy(bottom_, top_, larger);
    grown_.reset(bottom_ = larger);
    top_ = bottom_ + size;
    limit_ = top_ + size;
  }

  /// Enough for a small message, which then needs no allocation here.
  static constexpr std::size_t first_capacity = 64;
  Storage& storage_;
  Parsed& parsed_;
  std::size_t depth_left_;
  std::size_t values_left_;
  bool unique_keys_;
  std::size_t repeated_key_offset_ = 0;

  // The values whose container has not ended yet.
  alignas(JsonNode) std::array<std::byte, first_capacity * sizeof(JsonNode)> first_;
  std::unique_ptr<JsonNode, FreeNodes> grown_;
  JsonNode* bottom_ = reinterpret_cast<JsonNode*>(first_.data());
  JsonNode* top_ = bottom_;
  JsonNode* limit_ = bottom_ + first_capacity;
};

}  // namespace parley::internal
