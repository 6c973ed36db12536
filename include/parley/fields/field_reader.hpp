// Reading the fields that a struct lists. Part of parley/fields.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/fields/decoder.hpp"
#include "parley/fields/traits.hpp"

namespace parley::detail {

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
    const Json& found = object[name];
    matches = found.is_string() && found.string_or({}) == text;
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
      : decoder_(decoder), object_(object), out_(out), place_(place) {
    for (const Json::Member& member : object.members()) key_lengths_ |= length_bit(member.key);
  }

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

  static constexpr std::uint64_t length_bit(std::string_view key) noexcept {
    return std::uint64_t{1} << (key.size() % std::numeric_limits<std::uint64_t>::digits);
  }

  // Most optional fields are absent, which shows without a search when no key has the length of their name.
  const Json* take(std::string_view name) { return (key_lengths_ & length_bit(name)) != 0 ? search(name) : nullptr; }
  const Json* search(std::string_view name) {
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
  std::uint64_t key_lengths_ = 0;
  std::uint64_t taken_ = 0;  ///< A bit for each member. A count would be wrong for a key that is listed twice.
  bool ok_ = true;
};

}  // namespace parley::detail
