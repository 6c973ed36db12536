// From C++ values to JSON. Part of parley/fields.hpp.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "parley/fields/traits.hpp"

namespace parley {

/// The value as JSON.
template <class T>
Json to_json(const T& value);

namespace detail {

class FieldWriter {
 public:
  template <class T>
  void operator()(std::string_view name, const T& member) {
    if constexpr (is<T, std::optional>) {
      if (!member) return;
    }
    // A key that is both a tag and a field keeps the tag's text.
    if (std::find(tags_.begin(), tags_.end(), name) == tags_.end()) object_.set(name, parley::to_json(member));
  }
  void defaulted(std::string_view name, const auto& member) { (*this)(name, member); }
  void essential(std::string_view name, const auto& member) { (*this)(name, member); }
  void sparse(std::string_view name, const auto& member) {
    if (!member.empty()) (*this)(name, member);
  }
  void one_or_many(std::string_view name, const auto& list) {
    object_.set(name, list.size() == 1 ? parley::to_json(list.front()) : parley::to_json(list));
  }
  void tag(std::string_view name, std::string_view text) {
    object_.set(name, text);
    tags_.push_back(name);
  }
  void shorthand(const std::string& /*text*/) {}
  void ignore(std::string_view /*name*/) {}
  void closed() {}
  void rest(const Json& others) {
    for (const auto& [key, value] : others.members())
      if (!object_.contains(key)) object_.set(key, value);
  }
  Json take() { return std::move(object_); }

 private:
  Json object_;
  std::vector<std::string_view> tags_;
};

template <class T>
struct FieldsHeader {
  static Json write(const T& value) { return parley::to_json(value); }
};

}  // namespace detail

template <class T>
Json to_json(const T& value) {
  if constexpr (detail::HasCodec<T>) {
    return Codec<T>::write(value);
  } else if constexpr (detail::HasConversion<T>) {
    return detail::Conversion<T>::write(value);
  } else if constexpr (detail::is<T, std::optional>) {
    return value ? parley::to_json(*value) : Json(nullptr);
  } else if constexpr (detail::is<T, std::variant>) {
    return std::visit([](const auto& alternative) { return parley::to_json(alternative); }, value);
  } else if constexpr (detail::Map<T>) {
    Json object;
    for (const auto& [key, item] : value) object.set(key, parley::to_json(item));
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    Json text;
    const bool named = detail::find_enum_name<T>([&](T each, std::string_view name) {
      if (each == value) text = name;
      return each == value;
    });
    if (!named) detail::throw_unnamed_enum_value(static_cast<long long>(value));
    return text;
  } else if constexpr (std::convertible_to<const T&, Json>) {
    return value;
  } else if constexpr (std::same_as<T, std::monostate>) {
    return nullptr;
  } else if constexpr (detail::Path<T>) {
    const std::u8string text = value.u8string();
    return std::string(text.begin(), text.end());
  } else if constexpr (!Described<T> && (detail::is<T, std::vector> || detail::Collection<T> ||
                                         (detail::Tuple<T> && requires { value.begin(); }))) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(parley::to_json<typename T::value_type>(item));
    return array;
  } else if constexpr (!Described<T> && detail::Tuple<T>) {
    Json array = Json::array();
    std::apply([&](const auto&... items) { (array.push_back(parley::to_json(items)), ...); }, value);
    return array;
  } else {
    detail::FieldWriter writer;
    // One list serves both directions, so it is not const. The writer only reads.
    detail::visit_fields(const_cast<T&>(value), writer);  // NOLINT(*-const-cast)
    return writer.take();
  }
}

}  // namespace parley
