#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parley/language.hpp"

namespace parley {

/// The six kinds of JSON value, with whole numbers that fit 64 bits told apart from other numbers.
enum class JsonType : std::uint8_t { null, boolean, integer, real, string, array, object };

namespace internal {
struct JsonAccess;
}

namespace detail {

/// The memory behind strings, arrays and objects, shared by every copy.
struct JsonStorage {
  std::atomic<std::size_t> references{1};
};

/// A value without the counting of references, which a parsed document's own nodes do not need.
struct JsonNode {
  union {
    const void* data = nullptr;
    std::int64_t integer;
    double real;
  };
  JsonStorage* storage = nullptr;
  std::uint32_t size = 0;  ///< For a number with storage, where its digits are in the text.
  JsonType type = JsonType::object;
  bool above_int64 = false;  ///< `integer` holds the bits of a std::uint64_t.
  /// A wide object has a hash index of 2^index_bits slots. Two bytes leave no padding: g++ would copy 23 bytes as
  /// overlapping words, which stalls the processor.
  std::uint16_t index_bits = 0;
};

template <class T>
concept Character = std::same_as<T, char> || std::same_as<T, wchar_t> || std::same_as<T, char8_t> ||
    std::same_as<T, char16_t> || std::same_as<T, char32_t>;

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool> && !Character<T>;

template <class T>
concept BorrowedText = (std::is_same_v<T, std::string_view> || std::is_same_v<std::decay_t<const T>, const char*>);

/// A value that `to_json` can write, but that is no `Json` by itself.
template <class T, class Value>
concept NeedsWriting = (std::is_class_v<T> || std::is_enum_v<T>)&&!std::is_convertible_v<const T&, Value>;

/// Defined in parley/fields.hpp.
template <class T>
struct FieldsHeader;

}  // namespace detail

/// How `Json::parse` reads.
struct ParseOptions {
  bool relaxed = false;                            ///< Allow comments and trailing commas.
  std::size_t max_depth = 512;                     ///< Deeper nesting is refused.
  std::size_t max_values = std::size_t{1} << 24U;  ///< So are more values and keys, of about 24 bytes each.
  bool unique_keys = false;  ///< Refuse an object that repeats a key, where the last value would win.
};

/// How `Json::dump` writes.
struct DumpOptions {
  std::size_t indent = 0;  ///< Spaces a level. Zero gives one line.
  bool sort_keys = false;
};

/// Any JSON value. Braces make objects, `Json::array` makes arrays, `{}` is an empty object and `nullptr` is null:
///
///     Json query = {{"text", "hello"}, {"tags", Json::array({"a", "b"})}, {"filter", {}}};
///
/// Copies share memory, so they are cheap, and changing one never changes another. Any number of threads may read or
/// copy one value. References, spans and views into a value last until it is changed or destroyed; a copy of a part
/// lasts on its own. An object keeps its keys in order, each once: the last value for a key wins.
class Json {
 public:
  struct Member;
  struct Entry;

  constexpr Json() noexcept = default;
  Json(std::initializer_list<Entry> entries);
  constexpr Json(std::nullptr_t) noexcept { node_.type = JsonType::null; }
  template <std::same_as<bool> T>
  Json(T value) noexcept {
    node_.type = JsonType::boolean;
    node_.integer = value ? 1 : 0;
  }
  template <detail::WholeNumber T>
  Json(T value) noexcept {
    node_.type = JsonType::integer;
    node_.integer = static_cast<std::int64_t>(value);
    node_.above_int64 = !std::in_range<std::int64_t>(value);
  }
  template <std::floating_point T>
  Json(T value) noexcept {
    node_.type = JsonType::real;
    node_.real = static_cast<double>(value);
  }
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(std::string&& text);

  Json(const Json& other) noexcept : node_(other.node_) {
    if (node_.storage != nullptr) node_.storage->references.fetch_add(1, std::memory_order_relaxed);
  }
  Json(Json&& other) noexcept : node_(std::exchange(other.node_, {})) {}
  Json& operator=(Json other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Json() {
    if (node_.storage != nullptr) release();
  }

  /// An array of the given values.
  static Json array(std::initializer_list<Json> items = {});
  /// An array of the values in a container.
  template <class Range>
  static Json array(const Range& items) {
    Json result = array();
    for (const auto& item : items) result.push_back(item);
    return result;
  }

  /// Reads one value, after a byte order mark if there is one. Throws `ParseError`, with line and column.
  static Json parse(std::string_view text, const ParseOptions& options = {});
  /// Always valid JSON: NaN and infinity are written as null, and invalid UTF-8 as U+FFFD. A parsed number keeps its
  /// value to the last digit, however large or long.
  [[nodiscard]] std::string dump(const DumpOptions& options = {}) const;

  [[nodiscard]] JsonType type() const noexcept { return node_.type; }
  [[nodiscard]] bool is_null() const noexcept { return type() == JsonType::null; }
  [[nodiscard]] bool is_bool() const noexcept { return type() == JsonType::boolean; }
  [[nodiscard]] bool is_integer() const noexcept { return type() == JsonType::integer; }
  [[nodiscard]] bool is_number() const noexcept { return is_integer() || type() == JsonType::real; }
  [[nodiscard]] bool is_string() const noexcept { return type() == JsonType::string; }
  [[nodiscard]] bool is_array() const noexcept { return type() == JsonType::array; }
  [[nodiscard]] bool is_object() const noexcept { return type() == JsonType::object; }
  /// Whether `as_int` or `as_uint` would succeed: the value is a whole number in range, such as 30 or 30.0.
  [[nodiscard]] bool fits_int() const noexcept;
  [[nodiscard]] bool fits_uint() const noexcept;

  /// Each of these throws `ValidationError` when the value is of another kind or does not fit.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_int() const;
  [[nodiscard]] std::uint64_t as_uint() const;
  /// The nearest double, which for a number such as 1e999 is infinity.
  [[nodiscard]] double as_double() const;
  [[nodiscard]] std::string_view as_string() const {
    if (!is_string()) mismatch("a string");
    return string_or({});
  }
  /// The string, or `fallback` when the value is of another kind.
  [[nodiscard]] std::string_view string_or(std::string_view fallback) const noexcept {
    return is_string() ? std::string_view(static_cast<const char*>(node_.data), node_.size) : fallback;
  }

  /// A parsed number as it was written, if a double may not hold it exactly. Empty for any other value.
  [[nodiscard]] std::string_view digits() const noexcept;

  /// The number of items or members; zero for other kinds.
  [[nodiscard]] std::size_t size() const noexcept { return is_array() || is_object() ? node_.size : 0; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// The member with this key, or a null pointer.
  [[nodiscard]] inline const Json* find(std::string_view key) const noexcept;
  [[nodiscard]] bool contains(std::string_view key) const noexcept { return find(key) != nullptr; }
  /// The member or item, or null when there is none, so that lookups chain.
  const Json& operator[](std::string_view key) const& noexcept {
    const Json* member = find(key);
    return member != nullptr ? *member : absent();
  }
  const Json& operator[](std::size_t index) const& noexcept;
  Json operator[](std::string_view key) && noexcept { return std::as_const(*this)[key]; }
  Json operator[](std::size_t index) && noexcept { return std::as_const(*this)[index]; }

  /// The items of an array; none for other kinds.
  [[nodiscard]] const Json* begin() const noexcept { return is_array() ? static_cast<const Json*>(node_.data) : this; }
  [[nodiscard]] const Json* end() const noexcept { return begin() + (is_array() ? node_.size : 0); }
  /// The members of an object, for `for (const auto& [key, value] : json.members())`; none for other kinds.
  [[nodiscard]] std::span<const Member> members() const& noexcept;
  class OwnedMembers;
  [[nodiscard]] OwnedMembers members() &&;

  /// Adds or replaces a member. Throws `ValidationError` unless this is an object.
  Json& set(std::string_view key, Json value);
  /// Removes a member if it is there. As in a deque, the members between it and the nearer end move up.
  Json& erase(std::string_view key);
  /// Appends an item. Throws `ValidationError` unless this is an array.
  Json& push_back(Json item);

  /// The order of keys does not matter. Integers compare exactly, and other numbers as doubles.
  friend bool operator==(const Json& left, const Json& right) noexcept;
  template <std::size_t Size>
  friend bool operator==(const Json& left, const char (&right)[Size]) noexcept {  // NOLINT(*-avoid-c-arrays)
    return left.is_string() && left.string_or({}) == static_cast<const char*>(right);
  }
  friend std::ostream& operator<<(std::ostream& out, const Json& value);

 private:
  friend struct internal::JsonAccess;
  explicit Json(const detail::JsonNode& node) noexcept : node_(node) {}
  [[noreturn]] void mismatch(std::string_view expected) const;
  void release() const noexcept;
  [[nodiscard]] const Json* find_in_index(std::string_view key) const noexcept;
  static inline const Member* scan(std::span<const Member> members, std::string_view key) noexcept;
  static const Json& absent() noexcept;

  detail::JsonNode node_;
};

/// One member of an object. The key lasts as long as the object is unchanged.
struct Json::Member {
  std::string_view key;
  Json value;
};

/// One `{"key", value}` pair of a brace literal.
struct Json::Entry : Member {
  Entry(std::string_view name, Json content) : Member{name, std::move(content)} {}
  /// Text is copied straight into the object, which saves giving it memory of its own.
  template <detail::BorrowedText Text>
  Entry(std::string_view name, const Text& content)
      : Member{name, std::string_view(content).empty() ? Json("") : Json()}, text(content) {}
  /// A container, an enum or a struct that lists its fields. This needs parley/fields.hpp.
  template <detail::NeedsWriting<Json> T>
  Entry(std::string_view name, const T& content) : Member{name, detail::FieldsHeader<T>::write(content)} {}
  /// Braces hold `{"key", value}` pairs only. For an array write `Json::array({...})`.
  template <std::convertible_to<Json> T>
  Entry(T use_Json_array_for_arrays) = delete;
  /// clang would take `{value}` for the value itself.
  template <std::same_as<Json> T>
  Entry(std::string_view name, std::initializer_list<T> use_Json_array_for_arrays) = delete;

  std::string_view text{};
};

/// The members of a temporary object, which this range keeps alive.
class Json::OwnedMembers {
 public:
  explicit OwnedMembers(Json object) noexcept : object_(std::move(object)) {}
  [[nodiscard]] auto begin() const noexcept { return object_.members().begin(); }
  [[nodiscard]] auto end() const noexcept { return object_.members().end(); }

 private:
  Json object_;
};

inline std::span<const Json::Member> Json::members() const& noexcept {
  return is_object() ? std::span(static_cast<const Member*>(node_.data), node_.size) : std::span<const Member>();
}

// Most keys differ in their length or their last letter, which saves comparing the rest.
inline const Json::Member* Json::scan(std::span<const Member> members, std::string_view key) noexcept {
  for (const Member& member : members)
    if (member.key.size() == key.size() && (key.empty() || member.key.back() == key.back()) &&
        std::char_traits<char>::compare(member.key.data(), key.data(), key.size()) == 0)
      return &member;
  return nullptr;
}

inline const Json* Json::find(std::string_view key) const noexcept {
  if (node_.index_bits != 0) return find_in_index(key);
  const Member* member = scan(members(), key);
  return member != nullptr ? &member->value : nullptr;
}

inline Json::OwnedMembers Json::members() && { return OwnedMembers(std::move(*this)); }

/// The kind in words, for messages: "a string", "null".
std::string_view describe(JsonType type) noexcept;

/// Appends one step to a JSON Pointer (RFC 6901), escaping `~` and `/`.
std::string pointer_to(std::string_view parent, std::string_view key);

}  // namespace parley
