#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "parley/error.hpp"
#include "parley/json.hpp"
#include "parley/limits.hpp"

// Conversion between structs and Json. A struct lists its fields once, for both directions:
//
//     struct Forecast {
//       std::string city;
//       std::optional<int> days;
//       void fields(auto& field) { field("city", city), field("days", days); }
//     };
//
// For a struct that you cannot change, write `void fields(auto& field, Forecast&)` in its namespace. The entries are:
//
//     field(name, member)             required, unless the member is a std::optional
//     field.defaulted(name, member)   absent or null leaves the member as it is; always written
//     field.sparse(name, member)      the same, but not written when empty
//     field.one_or_many(name, list)   required; a list of one is written, and may be read, without its brackets
//     field.tag(name, text)           a constant, which tells the alternatives of a std::variant apart
//     field.ignore(name)              neither read, written nor kept
//     field.rest(member)              a Json object that keeps all other keys; comes last
//
// Members may be bool, numbers, std::string, Json, other such structs, and std::optional, std::vector, std::variant or
// string-keyed maps of these. An enum needs `names(Enum)` in its namespace: an array of names in enumerator order.
namespace parley {
namespace detail {

struct AnyFields {
  void operator()(std::string_view /*name*/, auto& /*member*/) {}
  void defaulted(std::string_view /*name*/, auto& /*member*/) {}
  void sparse(std::string_view /*name*/, auto& /*member*/) {}
  void one_or_many(std::string_view /*name*/, auto& /*list*/) {}
  void tag(std::string_view /*name*/, std::string_view /*text*/) {}
  void ignore(std::string_view /*name*/) {}
  void rest(Json& /*member*/) {}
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

template <class T, template <class...> class Template>
inline constexpr bool is = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is<Template<Arguments...>, Template> = true;

template <class T, class Visitor>
void visit_fields(T& value, Visitor& visitor) {
  static_assert(ListsOwnFields<T> || HasFreeFields<T>, "this type needs a fields function: see parley/fields.hpp");
  if constexpr (ListsOwnFields<T>) {
    value.fields(visitor);
  } else {
    fields(visitor, value);
  }
}

}  // namespace detail

/// A struct that lists its fields.
template <class T>
concept Described = detail::ListsOwnFields<T> || detail::HasFreeFields<T>;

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
    object_.set(name, parley::to_json(member));
  }
  void defaulted(std::string_view name, const auto& member) { (*this)(name, member); }
  void sparse(std::string_view name, const auto& member) {
    if (!member.empty()) (*this)(name, member);
  }
  void one_or_many(std::string_view name, const auto& list) {
    object_.set(name, list.size() == 1 ? parley::to_json(list.front()) : parley::to_json(list));
  }
  void tag(std::string_view name, std::string_view text) { object_.set(name, text); }
  void ignore(std::string_view /*name*/) {}
  void rest(const Json& others) {
    for (const auto& [key, value] : others.members())
      if (!object_.contains(key)) object_.set(key, value);
  }
  Json take() { return std::move(object_); }

 private:
  Json object_;
};

/// Where a value sits. The pointer is spelled out only when something is wrong.
struct Place {
  const Place* parent = nullptr;
  std::string_view key{};
  std::optional<std::size_t> index{};
  [[nodiscard]] std::string pointer() const;
};

/// Reads values, keeping the first mismatch. With `tolerate`, it reports a bad optional field or list entry there and
/// goes on. An entry of three bytes can become a struct of 400, so it throws `LimitError` past `list_bytes` of them.
class Decoder {
 public:
  explicit Decoder(std::function<void(const Violation&)> tolerate = {}, std::size_t list_bytes = Limits().list_bytes)
      : tolerate_(std::move(tolerate)), list_bytes_(list_bytes) {}

  template <class T>
  bool read(const Json& json, T& out, const Place& place);
  [[nodiscard]] const Violation& violation() const noexcept { return violation_; }

  bool fail(const Place& place, std::string message);
  bool mismatch(const Place& place, std::string_view expected, const Json& found);
  /// Reports the last mismatch as tolerated, if that is allowed.
  bool tolerated();

 private:
  template <class T>
  bool read_number(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_enum(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_list(const Json& json, std::vector<T>& out, const Place& place);
  template <class T>
  bool read_map(const Json& json, T& out, const Place& place);
  template <std::size_t Index, class T>
  bool read_variant(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_struct(const Json& json, T& out, const Place& place);

  void spend(std::size_t bytes);

  std::function<void(const Violation&)> tolerate_;
  std::size_t list_bytes_;
  std::size_t spent_ = 0;
  Violation violation_;
};

/// Collects the names that a struct lists.
struct FieldNames : AnyFields {
  std::vector<std::string_view> names;
  void operator()(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void defaulted(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void sparse(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void one_or_many(std::string_view name, auto& /*list*/) { names.push_back(name); }
  void tag(std::string_view name, std::string_view /*text*/) { names.push_back(name); }
  void ignore(std::string_view name) { names.push_back(name); }
};

/// Finds out whether a struct has a tag, and whether an object carries it.
struct TagCheck : AnyFields {
  const Json& object;
  std::optional<bool> matches{};
  void tag(std::string_view name, std::string_view text) { matches = object[name].string_or({}) == text; }
};

template <class Struct>
class FieldReader {
 public:
  FieldReader(Decoder& decoder, const Json& object, Struct& out, const Place& place)
      : decoder_(decoder), object_(object), out_(out), place_(place) {}

  template <class T>
  void operator()(std::string_view name, T& member) {
    if constexpr (std::same_as<T, std::optional<Json>>) {
      if (const Json* json = take(name)) member = *json;
    } else if constexpr (is<T, std::optional>) {
      sparse(name, member);
    } else if (const Json* json = take(name)) {
      ok_ = ok_ && decoder_.read(*json, member, {&place_, name});
    } else {
      ok_ = ok_ && decoder_.fail({&place_, name}, "is required but missing");
    }
  }
  void defaulted(std::string_view name, auto& member) {
    const Json* json = take(name);
    if (json != nullptr && !json->is_null()) ok_ = ok_ && decoder_.read(*json, member, {&place_, name});
  }
  template <class T>
  void sparse(std::string_view name, T& member) {
    const Json* json = take(name);
    if (!ok_ || json == nullptr || json->is_null() || decoder_.read(*json, member, {&place_, name})) return;
    ok_ = decoder_.tolerated();
    member = T();
    others_.set(name, *json);
  }
  void one_or_many(std::string_view name, auto& list) {
    if (!object_[name].is_object()) return (*this)(name, list);
    list.resize(1);
    (*this)(name, list.front());
  }
  void tag(std::string_view name, std::string_view text) {
    const Json* json = take(name);
    if (json == nullptr || json->string_or({}) != text)
      ok_ = ok_ && decoder_.fail({&place_, name}, "must be " + Json(text).dump());
  }
  void ignore(std::string_view name) { take(name); }
  void rest(Json& member) {
    if (ok_ && taken_ < object_.size()) {
      FieldNames known;
      visit_fields(out_, known);
      for (const auto& [key, value] : object_.members())
        if (std::find(known.names.begin(), known.names.end(), key) == known.names.end()) others_.set(key, value);
    }
    member = std::move(others_);
  }
  [[nodiscard]] bool ok() const noexcept { return ok_; }

 private:
  const Json* take(std::string_view name) {
    const Json* json = taken_ < object_.size() ? object_.find(name) : nullptr;
    if (json != nullptr) ++taken_;
    return json;
  }

  Decoder& decoder_;
  const Json& object_;
  Struct& out_;
  const Place& place_;
  Json others_;
  std::size_t taken_ = 0;
  bool ok_ = true;
};

template <class T>
bool Decoder::read(const Json& json, T& out, const Place& place) {
  if constexpr (std::same_as<T, Json>) {
    out = json;
    return true;
  } else if constexpr (std::same_as<T, bool>) {
    if (json.is_bool()) out = json.as_bool();
    return json.is_bool() || mismatch(place, "a boolean", json);
  } else if constexpr (std::same_as<T, std::string>) {
    if (json.is_string()) out = json.as_string();
    return json.is_string() || mismatch(place, "a string", json);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return read_number(json, out, place);
  } else if constexpr (std::is_enum_v<T>) {
    return read_enum(json, out, place);
  } else if constexpr (is<T, std::optional>) {
    out.reset();
    return json.is_null() || read(json, out.emplace(), place);
  } else if constexpr (is<T, std::vector>) {
    return read_list(json, out, place);
  } else if constexpr (is<T, std::variant>) {
    return read_variant<0>(json, out, place);
  } else if constexpr (Map<T>) {
    return read_map(json, out, place);
  } else {
    return read_struct(json, out, place);
  }
}

template <class T>
bool Decoder::read_number(const Json& json, T& out, const Place& place) {
  if constexpr (std::floating_point<T>) {
    if (!json.is_number()) return mismatch(place, "a number", json);
    out = static_cast<T>(json.as_double());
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
  const auto all = names(T{});
  const auto found = std::find(all.begin(), all.end(), json.string_or({}));
  if (found == all.end()) return mismatch(place, "one of " + Json::array(all).dump(), json);
  out = static_cast<T>(found - all.begin());
  return true;
}

template <class T>
bool Decoder::read_list(const Json& json, std::vector<T>& out, const Place& place) {
  if (!json.is_array()) return mismatch(place, "an array", json);
  out.clear();
  spend(json.size() * sizeof(T));
  out.reserve(json.size());
  std::size_t index = 0;
  for (const Json& item : json) {
    const Place here{&place, {}, index++};
    if constexpr (std::same_as<T, bool>) {
      bool flag = false;
      if (!read(item, flag, here)) return false;
      out.push_back(flag);
    } else if (!read(item, out.emplace_back(), here)) {
      out.pop_back();
      if (!tolerated()) return false;
    }
  }
  return true;
}

template <class T>
bool Decoder::read_map(const Json& json, T& out, const Place& place) {
  if (!json.is_object()) return mismatch(place, "an object", json);
  out.clear();
  const auto members = json.members();
  return std::all_of(members.begin(), members.end(), [&](const Json::Member& member) {
    return read(member.value, out[std::string(member.key)], {&place, member.key});
  });
}

template <std::size_t Index, class T>
bool Decoder::read_variant(const Json& json, T& out, const Place& place) {
  auto& alternative = out.template emplace<Index>();
  if constexpr (Index + 1 == std::variant_size_v<T>) {
    return read(json, alternative, place);
  } else {
    TagCheck tag{{}, json};
    if constexpr (Described<std::variant_alternative_t<Index, T>>) visit_fields(alternative, tag);
    if (tag.matches != false && read(json, alternative, place)) return true;
    if (tag.matches == true && !tolerated()) return false;
    return read_variant<Index + 1>(json, out, place);
  }
}

template <class T>
bool Decoder::read_struct(const Json& json, T& out, const Place& place) {
  // PHP writes an empty object as [].
  if (!json.is_object() && !(tolerate_ && json.is_array() && json.empty())) return mismatch(place, "an object", json);
  FieldReader<T> reader(*this, json, out, place);
  visit_fields(out, reader);
  return reader.ok();
}

}  // namespace detail

template <class T>
Json to_json(const T& value) {
  if constexpr (detail::is<T, std::optional>) {
    return value ? parley::to_json(*value) : Json(nullptr);
  } else if constexpr (detail::is<T, std::variant>) {
    return std::visit([](const auto& alternative) { return parley::to_json(alternative); }, value);
  } else if constexpr (detail::is<T, std::vector>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(parley::to_json<typename T::value_type>(item));
    return array;
  } else if constexpr (detail::Map<T>) {
    Json object;
    for (const auto& [key, item] : value) object.set(key, parley::to_json(item));
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return Json(names(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (std::convertible_to<const T&, Json>) {
    return value;
  } else {
    detail::FieldWriter writer;
    // One list serves both directions, so it is not const. The writer only reads.
    detail::visit_fields(const_cast<T&>(value), writer);  // NOLINT(*-const-cast)
    return writer.take();
  }
}

/// Reads a value. Throws `ValidationError`, which names the path of the first mismatch.
template <class T>
T from_json(const Json& json) {
  auto value = T();
  detail::Decoder decoder;
  if (!decoder.read(json, value, {}))
    throw ValidationError("the value does not fit its C++ type", {decoder.violation()});
  return value;
}

}  // namespace parley
