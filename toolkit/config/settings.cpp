#include "toolkit/config/settings.hpp"

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "parley/error.hpp"

namespace parley::internal::config {

std::string plain_word(std::string_view word) {
  std::string plain;
  for (const char letter : word)
    if (letter != '-' && letter != '_' && letter != ' ') plain += lower_ascii(letter);
  return plain;
}

Json setting(const Json& object, Keys keys) {
  for (const std::string_view key : keys) {
    const std::string plain = plain_word(key);
    const Json::Member* found = nullptr;
    for (const Json::Member& member : object.members()) {
      if (member.value.is_null() || plain_word(member.key) != plain) continue;
      if (found != nullptr && found->value != member.value)
        throw UsageError(concat(in_quotes(found->key), " and ", in_quotes(member.key), " are one setting: keep one"));
      found = &member;
    }
    if (found != nullptr) return found->value;
  }
  return nullptr;
}

Json nested_setting(const Json& object, std::string_view path) {
  Json whole = setting(object, {path});
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos) return whole;
  Json nested = nested_setting(setting(object, {path.substr(0, dot)}), path.substr(dot + 1));
  if (whole.is_null()) return nested;
  if (!nested.is_null() && nested != whole) throw UsageError(concat(in_quotes(path), " is given twice: keep one"));
  return whole;
}

std::string scalar_text(const Json& value, std::string_view what) {
  if (value.is_number() || value.is_bool()) return value.dump();
  if (!value.is_string()) throw_wrong_kind(what, "a string", value);
  return std::string(value.as_string());
}

std::string text_setting(const Json& object, Keys keys) {
  const Json value = setting(object, keys);
  return value.is_null() ? "" : scalar_text(value, in_quotes(*keys.begin()));
}

std::optional<bool> flag_setting(const Json& object, std::string_view path) {
  const Json value = nested_setting(object, path);
  if (value.is_null()) return std::nullopt;
  if (!value.is_bool()) throw_wrong_kind(in_quotes(path), "true or false", value);
  return value.as_bool();
}

std::optional<std::vector<std::string>> list_setting(const Json& object, std::string_view path) {
  const Json list = nested_setting(object, path);
  if (list.is_null()) return std::nullopt;
  if (!list.is_array()) throw_wrong_kind(in_quotes(path), "an array", list);
  std::vector<std::string> names;
  for (const Json& name : list) names.emplace_back(trim_space(scalar_text(name, "each of " + in_quotes(path))));
  return names;
}

Json map_setting(const Json& object, Keys keys) {
  Json map = setting(object, keys);
  // PHP and Lua write an empty object as `[]`.
  if (map.is_null() || map == Json::array()) return {};
  if (!map.is_object()) throw_wrong_kind(in_quotes(*keys.begin()), "an object", map);
  return map;
}

void throw_wrong_kind(std::string_view what, std::string_view expected, const Json& found) {
  throw UsageError(concat(what, " must be ", expected, ", not ", describe(found.type())));
}

}  // namespace parley::internal::config
