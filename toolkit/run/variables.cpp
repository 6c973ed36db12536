#include "toolkit/run/variables.hpp"

#include "client/base/text.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/regex.hpp"

namespace parley::internal::run {
namespace {

/// How many dollar signs stand directly before this place.
std::size_t dollars_before(std::string_view text, std::size_t at) {
  return at - (text.substr(0, at).find_last_not_of('$') + 1);
}

/// The text with `lookup(name)` in place of each variable. Before a brace, two dollar signs stand for one.
std::string substituted(std::string_view source, const auto& lookup) {
  std::string text;
  for (std::size_t brace = 0; (brace = source.find('{')) != std::string_view::npos;) {
    const std::size_t dollars = dollars_before(source, brace);
    text.append(source.substr(0, brace - dollars)).append(dollars / 2, '$');
    source.remove_prefix(brace + 1);
    if (dollars % 2 == 0) {
      text += '{';
      continue;
    }
    const std::size_t end = source.find('}');
    if (end == std::string_view::npos) throw UsageError("a ${ is not closed. For those two characters, write $${");
    text += lookup(std::string(source.substr(0, end)));
    source.remove_prefix(end + 1);
  }
  return text.append(source);
}

/// The value with `change(string)` in place of each string. Keys stay as they are.
Json with_strings(const Json& value, const auto& change) {
  if (value.is_string()) return change(value);
  if (!value.is_array() && !value.is_object()) return value;
  Json changed = value.is_array() ? Json::array() : Json();
  for (const Json& item : value) changed.push_back(with_strings(item, change));
  for (const auto& [key, member] : value.members()) changed.set(key, with_strings(member, change));
  return changed;
}

}  // namespace

std::string as_text(const Json& value) { return value.is_string() ? std::string(value.as_string()) : value.dump(); }

const Json& Variables::value_of(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw UsageError(concat("${", name, "} has no value"));
  return found->second;
}

std::string Variables::text(std::string_view source) const {
  if (format_ == Format::one) return std::string(source);
  return substituted(source, [&](const std::string& name) { return as_text(value_of(name)); });
}

std::string Variables::pattern(std::string_view source) const {
  return substituted(source, [&](const std::string& name) { return Regex::exactly(as_text(value_of(name))); });
}

Json Variables::value(const Json& source) const {
  if (format_ == Format::one) return source;
  return with_strings(source, [&](const Json& string) -> Json {
    const std::string_view whole = string.as_string();
    if (whole.find("${") == std::string_view::npos) return string;
    if (whole.starts_with("${") && whole.find('}') == whole.size() - 1)
      return value_of(std::string(whole.substr(2, whole.size() - 3)));
    return text(whole);
  });
}

std::set<std::string> variables_in(const Json& value) {
  std::set<std::string> names;
  const auto note = [&](const std::string& name) { return *names.insert(name).first; };
  with_strings(value, [&](const Json& string) -> Json { return substituted(string.as_string(), note); });
  return names;
}

}  // namespace parley::internal::run

parley::Json parley::Scenario::literal(const Json& value) {
  return internal::run::with_strings(value, [](const Json& string) -> Json {
    const std::string_view source = string.as_string();
    std::string text;
    for (std::size_t at = 0; at < source.size(); ++at) {
      if (source[at] == '{') text.append(internal::run::dollars_before(source, at), '$');
      text += source[at];
    }
    return text;
  });
}
