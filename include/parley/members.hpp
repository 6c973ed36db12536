#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "parley/fields.hpp"

// Types of member for what JSON can say and the standard library cannot. Each is a plain value that owns its content.
namespace parley {
namespace detail {

/// Gives a `T`, and is neither null nor the `Holder` itself.
template <class From, class T, class Holder>
concept ValueFor = !std::same_as<std::remove_cvref_t<From>, Holder> &&
                   !std::is_null_pointer_v<std::remove_cvref_t<From>> && std::is_convertible_v<From, T>;

template <class T>
concept Number = WholeNumber<T> || std::floating_point<T>;

template <class From, class T>
concept ScalarFor = std::same_as<From, T> ||(WholeNumber<From>&& WholeNumber<T>) ||
                    (Number<From> && std::floating_point<T>);

}  // namespace detail

/// A `T` or null. As a member it must be present, and `std::optional<Nullable<T>>` tells null from absent. It does not
/// convert from a `std::optional`, so that an empty one never clears a value by accident.
template <class T>
class Nullable {
 public:
  Nullable() = default;
  Nullable(std::nullptr_t) noexcept {}
  template <detail::ValueFor<T, Nullable> From = T>
  Nullable(From&& value)  // NOLINT(bugprone-forwarding-reference-overload)
      : value_(std::in_place, std::forward<From>(value)) {}

  [[nodiscard]] bool is_null() const noexcept { return !value_; }
  explicit operator bool() const noexcept { return value_.has_value(); }
  /// These throw `std::bad_optional_access` for null.
  const T& operator*() const { return value_.value(); }
  T& operator*() { return value_.value(); }
  const T* operator->() const { return &**this; }
  T* operator->() { return &**this; }
  [[nodiscard]] T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

  friend bool operator==(const Nullable& left, const Nullable& right) { return left.value_ == right.value_; }

 private:
  friend struct detail::Conversion<Nullable>;
  std::optional<T> value_;
};

/// A `T` that an initializer cannot leave out. Otherwise it is used as a `T`. Since `{}` also counts as leaving it out,
/// name the type for an empty value: `std::vector<int>{}`.
template <class T>
class Required : public T {
 public:
  using T::T;
  Required() = delete;
  Required(const T& value) : T(value) {}
  Required(T&& value) : T(std::move(value)) {}
  Required(detail::Blank /*any*/) : T(detail::blank<T>()) {}
};

/// The same for text, which a `std::string_view` may give too.
template <>
class Required<std::string> : public std::string {
 public:
  Required() = delete;
  Required(std::nullptr_t) = delete;
  Required(const char* text) : std::string(text) {}
  Required(std::string_view text) : std::string(text) {}
  Required(std::string text) noexcept : std::string(std::move(text)) {}
  Required(detail::Blank /*any*/) {}
};

/// The same for a number, a bool or an enum. A fraction does not convert to a whole number, nor anything to a bool.
template <class T>
requires std::is_scalar_v<T>
class Required<T> {
 public:
  Required() = delete;
  template <detail::ScalarFor<T> From>
  constexpr Required(From value) noexcept : value_(static_cast<T>(value)) {}
  constexpr Required(detail::Blank /*any*/) noexcept : value_() {}

  constexpr operator const T&() const noexcept { return value_; }
  constexpr operator T&() noexcept { return value_; }

 private:
  T value_;
};

/// A `T` on the heap, so that a struct can hold its own kind. Copies are deep. One that was made without a value, or
/// moved from, is empty: using or writing it throws `UsageError`.
template <class T>
class Box {
 public:
  Box() = default;
  Box(const T& value) : value_(new T(value)) {}
  Box(T&& value) : value_(new T(std::move(value))) {}
  Box(const Box& other) : value_(other.value_ != nullptr ? new T(*other.value_) : nullptr) {}
  Box(Box&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  Box& operator=(Box other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Box() { delete value_; }

  const T& operator*() const { return *pointer(); }
  T& operator*() { return *pointer(); }
  const T* operator->() const { return pointer(); }
  T* operator->() { return pointer(); }

 private:
  [[nodiscard]] T* pointer() const {
    if (value_ == nullptr) throw UsageError("a parley::Box is empty");
    return value_;
  }

  // Not a std::unique_ptr, whose constexpr destructor a compiler may instantiate while `T` is incomplete.
  T* value_ = nullptr;
};

/// An enum to which a server may add values. It reads any string, and compares with the enumerators.
template <class Enum>
class Open {
 public:
  Open() = default;
  Open(Enum value) : text_(parley::to_json(value).as_string()), known_(value) {}

  /// The enumerator, unless the value is newer than the program.
  [[nodiscard]] std::optional<Enum> known() const noexcept { return known_; }
  /// The value as the server wrote it.
  [[nodiscard]] const std::string& text() const noexcept { return text_; }

  friend bool operator==(const Open& left, const Open& right) noexcept { return left.text_ == right.text_; }
  friend bool operator==(const Open& left, Enum right) noexcept { return left.known_ == right; }

 private:
  friend struct detail::Conversion<Open>;
  std::string text_;
  std::optional<Enum> known_;
};

namespace detail {

template <class T>
inline constexpr bool holds_null<Nullable<T>> = true;

template <class T>
struct Conversion<Nullable<T>> {
  static Json write(const Nullable<T>& value) { return parley::to_json(value.value_); }
  static bool read(Decoder& decoder, const Json& json, Nullable<T>& out, const Place& place) {
    return decoder.read(json, out.value_, place);
  }
};

template <class T>
struct Conversion<Required<T>> {
  static Json write(const T& value) { return parley::to_json(value); }
  static bool read(Decoder& decoder, const Json& json, T& out, const Place& place) {
    return decoder.read(json, out, place);
  }
};

template <class T>
struct Conversion<Box<T>> {
  using Content = T;
  static Json write(const Box<T>& value) { return parley::to_json(*value); }
  static bool read(Decoder& decoder, const Json& json, Box<T>& out, const Place& place) {
    out = blank<T>();
    return decoder.read(json, *out, place);
  }
};

template <class Enum>
struct Conversion<Open<Enum>> {
  static Json write(const Open<Enum>& value) { return value.text_; }
  static bool read(Decoder& decoder, const Json& json, Open<Enum>& out, const Place& place) {
    out.known_ = enum_named<Enum>(json);
    return decoder.read(json, out.text_, place);
  }
};

}  // namespace detail
}  // namespace parley
