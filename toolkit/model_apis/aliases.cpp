#include "toolkit/model_apis/aliases.hpp"

#include <set>

#include "client/base/ascii.hpp"
#include "client/base/text.hpp"
#include "toolkit/values/schema_parts.hpp"

namespace parley::internal::model_apis {
namespace {

/// Leaves room for a number within the 64 characters that the APIs allow.
constexpr std::size_t max_alias_stem = 56;

/// Letters, digits and `_`, with no digit first. Stored conversations hold these: never change the rule.
std::string alias_stem(std::string_view key) {
  std::string stem;
  for (const char character : key) {
    if (is_alphanumeric_or(character, "_")) {
      stem += character;
      continue;
    }
    if (!stem.empty() && !stem.ends_with('_')) stem += '_';
    // Twilio's StartTime< and StartTime> differ in nothing else.
    if (character == '<') stem += "lt_";
    if (character == '>') stem += "gt_";
  }
  if (stem.ends_with('_') && !key.ends_with('_')) stem.pop_back();
  if (stem.empty()) return "key";
  return concat(stem.front() >= '0' && stem.front() <= '9' ? "_" : "", stem).substr(0, max_alias_stem);
}

}  // namespace

Aliases::Aliases(const Json& schema) {
  std::set<std::string_view> keys;
  values::for_each_object(schema, [&](const Json& object) {
    for (const auto& property : object["properties"].members()) keys.insert(property.key);
    for (const Json& name : object["required"])
      if (name.is_string()) keys.insert(name.as_string());
  });
  std::map<std::string, std::size_t> last_number;
  for (const std::string_view key : keys) {
    const std::string stem = alias_stem(key);
    if (stem == key) continue;
    std::string alias = stem;
    std::size_t& number = last_number.try_emplace(stem, 1).first->second;
    while (keys.contains(alias) || keys_.contains(alias)) alias = concat(stem, "_", std::to_string(++number));
    aliases_.emplace(key, keys_.emplace(std::move(alias), key).first->first);
  }
}

std::string_view Aliases::alias_of(std::string_view key) const {
  const auto found = aliases_.find(key);
  return found == aliases_.end() ? key : found->second;
}

std::string_view Aliases::key_of(std::string_view alias) const {
  const auto found = keys_.find(alias);
  return found == keys_.end() ? alias : found->second;
}

}  // namespace parley::internal::model_apis
