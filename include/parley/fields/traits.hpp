// What kind of thing a C++ type is, for converting it. Part of parley/fields.hpp.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "parley/enum_names.hpp"
#include "parley/json.hpp"

namespace parley {

/// Specialize this to convert a type of your own, or of another library. A `std::exception` from `read` becomes a
/// mismatch at the value's path.
///
///     template <>
///     struct parley::Codec<Uuid> {
///       static Json write(const Uuid& id) { return id.text(); }
///       static Uuid read(const Json& json) { return Uuid::parse(json.as_string()); }
///     };
template <class T>
struct Codec {};

namespace detail {

/// Specialized for the types in parley/members.hpp.
template <class T>
struct Conversion {};
/// Whether null is one of a type's values, so that an optional member of it tells null from absent.
template <class T>
inline constexpr bool holds_null = std::same_as<T, Json> || std::same_as<T, std::monostate>;

struct AnyFields {
  void operator()(std::string_view /*name*/, auto& /*member*/) {}
  void defaulted(std::string_view /*name*/, auto& /*member*/) {}
  void sparse(std::string_view /*name*/, auto& /*member*/) {}
  void essential(std::string_view /*name*/, auto& /*member*/) {}
  void one_or_many(std::string_view /*name*/, auto& /*list*/) {}
  void shorthand(const std::string& /*text*/) {}
  void tag(std::string_view /*name*/, std::string_view /*text*/) {}
  void ignore(std::string_view /*name*/) {}
  void rest(const Json& /*member*/) {}
  void closed() {}
};

template <class T>
concept ListsOwnFields = requires(T& value, AnyFields& field) {
  value.fields(field);
};
template <class T>
concept HasFreeFields = requires(T& value, AnyFields& field) {
  fields(field, value);
};
template <class T>
concept Map = std::same_as<typename T::key_type, std::string> && requires {
  typename T::mapped_type;
};

template <class T>
concept HasCodec = requires {
  &Codec<T>::write;
}
|| requires { &Codec<T>::read; };
template <class T>
concept HasConversion = requires {
  &Conversion<T>::write;
};
// These go by what a type can do, which spares every program the standard headers that define them.
template <class T>
concept Path = requires(const T& path) {
  path.generic_u8string();
};
template <class T>
concept Tuple = requires {
  std::tuple_size<T>::value;
};
template <class T>
concept Collection = !requires {
  typename T::mapped_type;
}
&&!requires { typename T::traits_type; }
&&requires(T& items, typename T::value_type& item) { items.insert(items.end(), std::move(item)); };

template <class T, template <class...> class Template>
inline constexpr bool is = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool never = false;

template <class T, class Visitor>
void visit_fields(T& value, Visitor& visitor) {
  if constexpr (ListsOwnFields<T>) {
    value.fields(visitor);
  } else if constexpr (HasFreeFields<T>) {
    fields(visitor, value);
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    static_assert(never<T>, "this struct needs a function void fields(auto& field): see parley/fields.hpp");
  } else {
    static_assert(never<T>, "Parley cannot convert this type: give it a fields function or a parley::Codec");
  }
}

/// Stands for a value that is about to be read.
struct Blank;
template <class T>
concept MakesOwnBlank = requires(Blank& any) {
  { T::blank(any) } -> std::same_as<T>;
};

/// A value to read into. A struct with `Required` members makes it with `static T blank(auto any)`.
template <class T>
T blank();

struct Blank {
  template <MakesOwnBlank T>
  operator T() const {
    return blank<T>();
  }
};

template <class T>
T blank() {
  if constexpr (MakesOwnBlank<T> && std::is_aggregate_v<T>) {
    return T::blank(Blank());
  } else if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else if constexpr (is<T, std::variant>) {
    return T(std::in_place_index<0>, blank<std::variant_alternative_t<0, T>>());
  } else if constexpr (Tuple<T>) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return T{blank<std::tuple_element_t<Index, T>>()...};
    }
    (std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    static_assert(std::is_constructible_v<T, Blank>, "a type that Parley reads needs a default constructor");
    return T(Blank());
  }
}

/// Whether `T()` is that value, so that it can be made in place.
template <class T>
concept BlankByDefault = std::is_default_constructible_v<T> && !MakesOwnBlank<T>;

template <class Enum>
std::optional<Enum> enum_named(const Json& json) {
  std::optional<Enum> found;
  find_enum_name<Enum>([&](Enum value, std::string_view name) {
    if (json.is_string() && json.as_string() == name) found = value;
    return found.has_value();
  });
  return found;
}

}  // namespace detail

/// A struct that lists its fields.
template <class T>
concept Described = detail::ListsOwnFields<T> || detail::HasFreeFields<T>;

}  // namespace parley
