#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "parley/enum_names.hpp"
#include "parley/error.hpp"
#include "parley/json.hpp"
#include "parley/limits.hpp"

// Conversion between structs and Json. A struct lists its fields once, for both directions:
//
//     struct Forecast {
//       std::string city;
//       std::optional<int> days;
//       void fields(auto& field) {
//         field("city", city);
//         field("days", days);
//       }
//     };
//
// For a struct that you cannot change, write `void fields(auto& field, Forecast&)` in its namespace. The entries are:
//
//     field(name, member)             required, unless the member is a std::optional
//     field.defaulted(name, member)   absent or null leaves the member as it is; always written
//     field.sparse(name, member)      the same, but not written when empty
//     field.essential(name, member)   like `defaulted`, but a client never passes over a part that does not fit
//     field.one_or_many(name, list)   required; a list of one is written, and may be read, without its brackets
//     field.tag(name, text)           a constant, which tells the alternatives of a std::variant apart
//     field.shorthand(text)           in a std::variant, a client reads a bare string as this member
//     field.ignore(name)              neither read, written nor kept
//     field.rest(member)              a Json object that keeps all other keys; comes last
//
// Members may be bool, numbers, std::string, Json, other such structs, and std::optional, std::vector, std::variant or
// string-keyed maps of these. An enum needs `names(Enum)` in its namespace: see parley/enum_names.hpp.
// A deeply nested value is read on a helper thread while the caller waits, so `fields` should do nothing but list.
namespace parley {
namespace internal {
class StackLimit;
}

namespace detail {

struct AnyFields {
  void operator()(std::string_view /*name*/, auto& /*member*/) {}
  void defaulted(std::string_view /*name*/, auto& /*member*/) {}
  void sparse(std::string_view /*name*/, auto& /*member*/) {}
  void essential(std::string_view /*name*/, auto& /*member*/) {}
  void one_or_many(std::string_view /*name*/, auto& /*list*/) {}
  void shorthand(std::string& /*text*/) {}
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
  void rest(const Json& others) {
    for (const auto& [key, value] : others.members())
      if (!object_.contains(key)) object_.set(key, value);
  }
  Json take() { return std::move(object_); }

 private:
  Json object_;
  std::vector<std::string_view> tags_;
};

/// Where a value sits. The pointer is spelled out only when something is wrong.
struct Place {
  const Place* parent = nullptr;
  std::string_view key{};
  std::optional<std::size_t> index{};
  [[nodiscard]] std::string pointer() const;
};

/// Reads values, keeping the first mismatch. With `tolerate`, it reports a bad optional field or list entry there and
/// goes on, unless that would lose a part of a required or essential field, or all of a list. An entry of three bytes
/// can become a struct of 400, so it throws `LimitError` past `list_bytes` of them.
class Decoder {
 public:
  explicit Decoder(std::function<void(const Violation&)> tolerate = {}, std::size_t list_bytes = Limits().list_bytes)
      : tolerate_(std::move(tolerate)), list_bytes_(list_bytes) {}

  template <class T>
  bool read(const Json& json, T& out, const Place& place);
  /// Reads a field, and says whether its parts are essential.
  template <class T>
  bool read_field(const Json& json, T& out, const Place& place, bool essential) {
    const bool outer = std::exchange(essential_, essential);
    const bool ok = read(json, out, place);
    essential_ = outer;
    return ok;
  }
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
  static bool holds_only_a_tag(const Json& object);
  /// Only a struct can hold its own kind, so these two keep any depth of input within the stack.
  bool read_outermost(const std::function<bool()>& read, const Place& place);
  void check_stack() const;

  std::function<void(const Violation&)> tolerate_;
  std::size_t list_bytes_;
  std::size_t spent_ = 0;
  bool essential_ = false;
  const internal::StackLimit* stack_ = nullptr;  ///< Set inside a struct.
  Violation violation_;
};

/// Collects the names that a struct lists.
struct FieldNames : AnyFields {
  std::vector<std::string_view> names;
  void operator()(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void defaulted(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void sparse(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void essential(std::string_view name, auto& /*member*/) { names.push_back(name); }
  void one_or_many(std::string_view name, auto& /*list*/) { names.push_back(name); }
  void tag(std::string_view name, std::string_view /*text*/) { names.push_back(name); }
  void ignore(std::string_view name) { names.push_back(name); }
};

/// Finds out whether a struct has tags, and whether a value carries them all.
struct TagCheck : AnyFields {
  const Json& object;
  std::optional<bool> matches{};
  std::string* shorthand_member = nullptr;
  void tag(std::string_view name, std::string_view text) {
    matches = matches.value_or(true) && object[name].is_string() && object[name].string_or({}) == text;
  }
  void shorthand(std::string& text) { shorthand_member = &text; }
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
      ok_ = ok_ && decoder_.read_field(*json, member, {&place_, name}, true);
    } else {
      ok_ = ok_ && decoder_.fail({&place_, name}, "is required but missing");
    }
  }
  void defaulted(std::string_view name, auto& member) {
    const Json* json = take(name);
    if (json != nullptr && !json->is_null()) ok_ = ok_ && decoder_.read(*json, member, {&place_, name});
  }
  void essential(std::string_view name, auto& member) {
    const Json* json = take(name);
    if (json != nullptr && !json->is_null()) ok_ = ok_ && decoder_.read_field(*json, member, {&place_, name}, true);
  }
  template <class T>
  void sparse(std::string_view name, T& member) {
    const Json* json = take(name);
    if (!ok_ || json == nullptr || json->is_null() || decoder_.read_field(*json, member, {&place_, name}, false))
      return;
    ok_ = decoder_.tolerated();
    member = T();
    others_.set(name, *json);
  }
  void one_or_many(std::string_view name, auto& list) {
    if (object_[name].is_object() || object_[name].is_string()) {
      list.resize(1);
      (*this)(name, list.front());
    } else {
      (*this)(name, list);
    }
  }
  void shorthand(std::string& /*text*/) {}
  void tag(std::string_view name, std::string_view text) {
    const Json* json = take(name);
    if (json == nullptr || !json->is_string() || json->string_or({}) != text)
      ok_ = ok_ && decoder_.fail({&place_, name}, "must be " + Json(text).dump());
  }
  void ignore(std::string_view name) { take(name); }
  void rest(Json& member) {
    if (ok_ && has_others()) {
      FieldNames known;
      visit_fields(out_, known);
      for (const auto& [key, value] : object_.members())
        if (std::find(known.names.begin(), known.names.end(), key) == known.names.end()) others_.set(key, value);
    }
    member = std::move(others_);
  }
  [[nodiscard]] bool ok() const noexcept { return ok_; }

 private:
  static constexpr std::size_t most_tracked = std::numeric_limits<std::uint64_t>::digits - 1;

  const Json* take(std::string_view name) {
    const Json* json = object_.find(name);
    if (json != nullptr && object_.size() <= most_tracked) {
      const auto* first = reinterpret_cast<const char*>(&object_.members().front().value);
      const auto offset = static_cast<std::size_t>(reinterpret_cast<const char*>(json) - first);
      taken_ |= std::uint64_t{1} << (offset / sizeof(Json::Member));
    }
    return json;
  }
  /// False if the fields are known to have covered every member, as they usually do.
  [[nodiscard]] bool has_others() const noexcept {
    return object_.size() > most_tracked || taken_ + 1 != std::uint64_t{1} << object_.size();
  }

  Decoder& decoder_;
  const Json& object_;
  Struct& out_;
  const Place& place_;
  Json others_;
  std::uint64_t taken_ = 0;  ///< A bit for each member. A count would be wrong for a key that is listed twice.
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
  const auto take_if_named = [&](T value, std::string_view name) {
    if (!json.is_string() || json.as_string() != name) return false;
    out = value;
    return true;
  };
  if (find_enum_name<T>(take_if_named)) return true;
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
    } else if (!read(item, out.emplace_back(), here)) {
      out.pop_back();
      // A null entry holds nothing to lose.
      lost_one = lost_one || !item.is_null();
      if ((essential_ && lost_one) || !tolerated()) return false;
    }
  }
  return !(lost_one && out.empty());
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
  if (stack_ == nullptr) {
    const auto again = [&] { return read_struct(json, out, place); };
    return read_outermost(std::ref(again), place);
  }
  check_stack();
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
    Json text;
    const bool named = detail::find_enum_name<T>([&](T each, std::string_view name) {
      if (each == value) text = name;
      return each == value;
    });
    if (!named) detail::throw_unnamed_enum_value(static_cast<long long>(value));
    return text;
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
