// From JSON to each kind of C++ value. Part of parley/fields.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "parley/fields/field_reader.hpp"

namespace parley::detail {

template <class T>
bool Decoder::read(const Json& json, T& out, const Place& place) {
  if constexpr (std::is_const_v<T>) {
    static_assert(never<T>, "Parley cannot read into a const member: take const off the fields function or the member");
    return false;
  } else if constexpr (HasCodec<T>) {
    return read_with_codec(json, out, place);
  } else if constexpr (HasConversion<T>) {
    return Conversion<T>::read(*this, json, out, place);
  } else if constexpr (std::same_as<T, Json>) {
    out = json;
    return true;
  } else if constexpr (std::same_as<T, bool>) {
    if (json.is_bool()) out = json.as_bool();
    return json.is_bool() || mismatch(place, "a boolean", json);
  } else if constexpr (std::same_as<T, std::string>) {
    if (json.is_string()) out = json.as_string();
    return json.is_string() || mismatch(place, "a string", json);
  } else if constexpr (WholeNumber<T> || std::floating_point<T>) {
    return read_number(json, out, place);
  } else if constexpr (std::is_enum_v<T>) {
    return read_enum(json, out, place);
  } else if constexpr (is<T, std::optional>) {
    out.reset();
    if constexpr (BlankByDefault<typename T::value_type>) {
      return json.is_null() || read(json, out.emplace(), place);
    } else {
      return json.is_null() || read(json, out.emplace(blank<typename T::value_type>()), place);
    }
  } else if constexpr (is<T, std::vector>) {
    return read_list(json, out, place);
  } else if constexpr (is<T, std::variant>) {
    return read_variant<0>(json, out, place) || explain_union(json, out, place);
  } else if constexpr (Map<T>) {
    return read_map(json, out, place);
  } else if constexpr (std::same_as<T, std::monostate>) {
    return json.is_null() || mismatch(place, "null", json);
  } else if constexpr (Path<T>) {
    if (json.is_string()) out = T(std::u8string(json.as_string().begin(), json.as_string().end()));
    return json.is_string() || mismatch(place, "a string", json);
  } else if constexpr (Tuple<T> && !Described<T>) {
    return read_tuple(json, out, place);
  } else if constexpr (Collection<T> && !Described<T>) {
    return read_collection(json, out, place);
  } else {
    return read_struct(json, out, place);
  }
}

template <class T>
bool Decoder::read_number(const Json& json, T& out, const Place& place) {
  if constexpr (std::floating_point<T>) {
    if (!json.is_number()) return mismatch(place, "a number", json);
    out = static_cast<T>(json.as_double());
    // A bare Infinity is what the sender meant. A finite number that turns into it is not.
    if (std::isinf(out) && (std::isfinite(json.as_double()) || !json.digits().empty()))
      return mismatch(place, std::same_as<T, float> ? "within the range of a float" : "within the range of a double",
                      json);
  } else if (json.fits_int() && std::in_range<T>(json.as_int())) {
    out = static_cast<T>(json.as_int());
  } else if (json.fits_uint() && std::in_range<T>(json.as_uint())) {
    out = static_cast<T>(json.as_uint());
  } else {
    using Range = std::numeric_limits<T>;
    if (!json.fits_int() && !json.fits_uint()) return mismatch(place, "an integer", json);
    return mismatch(place, "from " + std::to_string(Range::min()) + " to " + std::to_string(Range::max()), json);
  }
  return true;
}

template <class T>
bool Decoder::read_enum(const Json& json, T& out, const Place& place) {
  if (const std::optional<T> value = enum_named<T>(json)) {
    out = *value;
    return true;
  }
  Json all = Json::array();
  find_enum_name<T>([&](T /*value*/, std::string_view name) {
    all.push_back(name);
    return false;
  });
  return mismatch(place, "one of " + all.dump(), json);
}

template <class T>
bool Decoder::read_list(const Json& json, std::vector<T>& out, const Place& place) {
  if (!json.is_array()) return mismatch(place, "an array", json);
  out.clear();
  spend(json.size() * sizeof(T));
  out.reserve(json.size());
  std::size_t index = 0;
  bool lost_one = false;
  for (const Json& item : json) {
    const Place here{&place, {}, index++};
    if constexpr (std::same_as<T, bool>) {
      bool flag = false;
      if (!read(item, flag, here)) return false;
      out.push_back(flag);
    } else {
      if constexpr (BlankByDefault<T>) {
        out.emplace_back();
      } else {
        out.push_back(blank<T>());
      }
      if (read(item, out.back(), here)) continue;
      out.pop_back();
      // A null entry holds nothing to lose.
      lost_one = lost_one || !item.is_null();
      if ((essential_ && lost_one) || !tolerated()) return false;
    }
  }
  return !(lost_one && out.empty());
}

template <class T>
bool Decoder::read_collection(const Json& json, T& out, const Place& place) {
  std::vector<typename T::value_type> items;
  if (!read_list(json, items, place)) return false;
  out.clear();
  for (auto&& item : items) out.insert(out.end(), std::move(item));
  return true;
}

template <class T>
bool Decoder::read_tuple(const Json& json, T& out, const Place& place) {
  constexpr std::size_t size = std::tuple_size_v<T>;
  if (!json.is_array() || json.size() != size) return mismatch(place, "an array of " + std::to_string(size), json);
  std::size_t index = 0;
  const auto read_next = [&]<class Item>(Item& item) {
    if constexpr (!BlankByDefault<Item>) item = blank<Item>();
    const Place here{&place, {}, index};
    return read(json[index++], item, here);
  };
  if constexpr (requires { out.begin(); }) {
    return std::all_of(out.begin(), out.end(), read_next);
  } else {
    return std::apply([&](auto&... items) { return (read_next(items) && ...); }, out);
  }
}

template <class T>
bool Decoder::read_with_codec(const Json& json, T& out, const Place& place) {
  try {
    out = Codec<T>::read(json);
    return true;
  } catch (const std::exception& error) {
    return fail(place, std::string("cannot be read: ") + error.what());
  }
}

template <class... Alternatives>
bool Decoder::explain_union(const Json& json, const std::variant<Alternatives...>& /*any*/, const Place& place) {
  const auto tags_of = [&](auto alternative) { return check_tags(json, alternative); };
  return explain_tags(json, std::array{tags_of(blank<Alternatives>())...}, place);
}

template <class T>
bool Decoder::read_map(const Json& json, T& out, const Place& place) {
  if (!json.is_object()) return mismatch(place, "an object", json);
  out.clear();
  const auto members = json.members();
  return std::all_of(members.begin(), members.end(), [&](const Json::Member& member) {
    const auto entry = out.emplace(member.key, blank<typename T::mapped_type>()).first;
    return read(member.value, entry->second, {&place, member.key});
  });
}

template <std::size_t Index, class T>
bool Decoder::read_variant(const Json& json, T& out, const Place& place) {
  using Alternative = std::variant_alternative_t<Index, T>;
  if constexpr (BlankByDefault<Alternative>) {
    out.template emplace<Index>();
  } else {
    out.template emplace<Index>(blank<Alternative>());
  }
  Alternative& alternative = std::get<Index>(out);
  if constexpr (Index + 1 == std::variant_size_v<T>) {
    return read(json, alternative, place);
  } else {
    const TagCheck tag = check_tags(json, alternative);
    if (tag.matches != false && read(json, alternative, place)) return true;
    if (tag.shorthand_member != nullptr && json.is_string() && tolerate_) {
      *tag.shorthand_member = json.as_string();
      mismatch(place, "an object", json);
      return tolerated();
    }
    if (tag.matches == true && ((essential_ && !holds_only_a_tag(json)) || !tolerated())) return false;
    return read_variant<Index + 1>(json, out, place);
  }
}

template <class T>
bool Decoder::read_struct(const Json& json, T& out, const Place& place) {
  // PHP writes an empty object as [].
  if (!json.is_object() && !(tolerate_ && json.is_array() && json.empty())) return mismatch(place, "an object", json);
  // A tolerant decoder reports as it goes, so it must neither start again nor leave its thread. It has no need to: it
  // reads the protocol's types, none of which holds its own kind.
  if (stack_ != nullptr) {
    check_stack();
  } else if (!tolerate_) {
    const auto again = [&] { return read_struct(json, out, place); };
    return read_outermost(std::ref(again), place);
  }
  FieldReader<T> reader(*this, json, out, place);
  visit_fields(out, reader);
  return reader.ok();
}

}  // namespace parley::detail
