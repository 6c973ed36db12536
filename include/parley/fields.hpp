#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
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
//     field.closed()                  any other key is a mismatch; comes last
//
// Members may be bool, numbers, std::string, std::filesystem::path, std::monostate for null, Json and other such
// structs; and std::optional, std::variant, vectors, sets, arrays, tuples and string-keyed maps of these. See
// parley/enum_names.hpp for enums, parley/members.hpp for nullable and recursive members, and `Codec` for anything
// else. A deeply nested value is read on a helper thread while the caller waits, so `fields` should do nothing but
// list.
namespace parley {
namespace internal {
class StackLimit;
}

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

/// Where a value sits. The pointer is spelled out only when something is wrong.
struct Place {
  const Place* parent = nullptr;
  std::string_view key{};
  std::optional<std::size_t> index{};
  [[nodiscard]] std::string pointer() const;
};

struct TagCheck;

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
  bool read_collection(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_tuple(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_with_codec(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_map(const Json& json, T& out, const Place& place);
  template <std::size_t Index, class T>
  bool read_variant(const Json& json, T& out, const Place& place);
  template <class T>
  bool read_struct(const Json& json, T& out, const Place& place);

  /// After no alternative of a union has fitted: if that is because of its tag, names the valid ones.
  template <class... Alternatives>
  bool explain_union(const Json& json, const std::variant<Alternatives...>& /*any*/, const Place& place);
  bool explain_tags(const Json& json, std::span<const TagCheck> alternatives, const Place& place);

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
  std::string_view wrong_name{};  ///< The first tag that does not match, and the text that it asks for.
  std::string_view wrong_text{};
  void tag(std::string_view name, std::string_view text) {
    if (matches == false) return;
    matches = object[name].is_string() && object[name].string_or({}) == text;
    wrong_name = name;
    wrong_text = text;
  }
  void shorthand(std::string& text) { shorthand_member = &text; }
};

template <class T>
TagCheck check_tags(const Json& json, T& value) {
  TagCheck tags{{}, json};
  if constexpr (Described<T>) {
    visit_fields(value, tags);
  } else if constexpr (requires { requires Described<typename Conversion<T>::Content>; }) {
    auto content = blank<typename Conversion<T>::Content>();
    visit_fields(content, tags);
    tags.shorthand_member = nullptr;
  }
  return tags;
}

template <class Struct>
class FieldReader {
 public:
  FieldReader(Decoder& decoder, const Json& object, Struct& out, const Place& place)
      : decoder_(decoder), object_(object), out_(out), place_(place) {}

  template <class T>
  void operator()(std::string_view name, T& member) {
    if constexpr (is<T, std::optional>) {
      if constexpr (holds_null<typename T::value_type>) {
        if (const Json* json = take(name)) ok_ = ok_ && decoder_.read(*json, member.emplace(), {&place_, name});
      } else {
        sparse(name, member);
      }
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
    if constexpr (!std::is_const_v<T>) member = T();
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
    collect_others();
    member = std::move(others_);
  }
  void closed() {
    collect_others();
    if (ok_ && !others_.empty()) ok_ = decoder_.fail({&place_, others_.members().front().key}, "is not allowed");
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
  void collect_others() {
    if (!ok_ || !has_others()) return;
    FieldNames known;
    visit_fields(out_, known);
    for (const auto& [key, value] : object_.members())
      if (std::find(known.names.begin(), known.names.end(), key) == known.names.end()) others_.set(key, value);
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
  if (stack_ == nullptr) {
    const auto again = [&] { return read_struct(json, out, place); };
    return read_outermost(std::ref(again), place);
  }
  check_stack();
  FieldReader<T> reader(*this, json, out, place);
  visit_fields(out, reader);
  return reader.ok();
}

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

/// Reads a value. Throws `ValidationError`, which names the path of the first mismatch.
template <class T>
T from_json(const Json& json) {
  auto value = detail::blank<T>();
  detail::Decoder decoder;
  if (!decoder.read(json, value, {}))
    throw ValidationError("the value does not fit its C++ type", {decoder.violation()});
  return value;
}

}  // namespace parley
