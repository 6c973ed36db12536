#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>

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

  /// The next string may have bytes that are not ASCII, or had half a surrogate pair.
  void note(bool non_ascii, bool lone_surrogate) noexcept {
    needs_check_ = non_ascii;
    parsed_.lone_surrogate |= lone_surrogate;
  }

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

  bool String(const char* bytes, unsigned size, bool /*copy*/) {
    const std::string_view text = needs_check_ ? as_utf8({bytes, size}) : std::string_view(bytes, size);
    return push(JsonType::string, text.data(), static_cast<std::uint32_t>(text.size()));
  }
  bool Key(const char* bytes, unsigned size, bool copy) { return String(bytes, size, copy); }

  bool StartObject() { return StartArray(); }
  bool EndObject(unsigned count) {
    const JsonNode* pair = pop(std::size_t{count} * 2);
    JsonNode object;
    if (count != 0) allocate_members(object, storage_, count);
    // Most keys differ in length or last letter from all before them, which shows without a search that they are new.
    for (std::uint64_t seen = 0; count-- != 0; pair += 2) {
      const std::string_view key(static_cast<const char*>(pair->data), pair->size);
      const std::uint64_t mark = std::uint64_t{1}
                                 << ((key.empty() ? 0 : key.size() * 7 + static_cast<unsigned char>(key.back())) % 64);
      Json::Member* member = nullptr;
      if (object.index_bits == 0 && (seen & mark) == 0) {
        member = add_member(object, key);
      } else {
        const auto [found, added] = find_or_add_member(object, key);
        if (!added && unique_keys_) return refuse_repeated(key);
        member = found;
      }
      JsonAccess::node(member->value) = pair[1];
      seen |= mark;
    }
    return push(JsonType::object, object.data, object.size, object.index_bits);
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

  /// A counted reference to the finished value.
  [[nodiscard]] Json root() const {
    if (bottom_->storage != nullptr) ++bottom_->storage->references;
    return JsonAccess::adopt(*bottom_);
  }

 private:
  struct FreeNodes {
    void operator()(JsonNode* nodes) const noexcept { std::free(nodes); }
  };

  bool add_real(std::string_view number) {
    using Limits = std::numeric_limits<double>;
    double real = 0;
    const bool in_range = std::from_chars(number.data(), number.data() + number.size(), real).ec == std::errc();
    if (!in_range) real = out_of_range_value(number);
    if (!add(real)) return false;
    // A short number of ordinary size comes back the same from its double. Any other remembers where its digits are.
    const bool ordinary = std::abs(real) < 0x1p53 && std::fpclassify(real) != FP_SUBNORMAL;
    if (!in_range || !ordinary || number.size() > Limits::digits10) {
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

  [[gnu::noinline]] std::string_view as_utf8(std::string_view text) {
    if (valid_utf8_length(text) == text.size()) return text;
    parsed_.invalid_utf8 = true;
    const std::string repaired = repair_utf8(text);
    return storage_.copy({repaired.data(), node_size(repaired.size())});
  }

  // Nodes are made where they stay, because copying one that was just written stalls the processor.
  bool add(auto scalar) {
    if (!room_for_one()) return false;
    new (top_++) Json(scalar);
    return true;
  }
  bool push(JsonType type, const void* data, std::uint32_t size, std::uint8_t index_bits = 0) {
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
  bool needs_check_ = false;

  // The values whose container has not ended yet.
  alignas(JsonNode) std::array<std::byte, first_capacity * sizeof(JsonNode)> first_;
  std::unique_ptr<JsonNode, FreeNodes> grown_;
  JsonNode* bottom_ = reinterpret_cast<JsonNode*>(first_.data());
  JsonNode* top_ = bottom_;
  JsonNode* limit_ = bottom_ + first_capacity;
};

}  // namespace parley::internal
