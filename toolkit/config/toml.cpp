#include "toolkit/config/toml.hpp"

#include <algorithm>
#include <vector>

#include "client/base/text.hpp"
#include "parley/error.hpp"

// NOLINTBEGIN(cppcoreguidelines-macro-usage, readability-identifier-naming)
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_WINDOWS_COMPAT 0
// The parser recurses, and Codex's settings nest only a few levels.
#define TOML_MAX_NESTED_VALUES 8
// Some of its assertions fail on malformed input, which it goes on to report properly. With NDEBUG, clang would be
// told to assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
// In a namespace of our own, the linker cannot mix its inline functions with those of a host's other toml++.
#define toml parley_toml
#include <toml++/toml.h>
// NOLINTEND(cppcoreguidelines-macro-usage, readability-identifier-naming)

namespace parley::internal::config {
namespace {

[[noreturn]] void throw_syntax_error(std::string_view cause, std::size_t line, std::size_t column) {
  throw UsageError(
      concat("invalid TOML at line ", std::to_string(line), ", column ", std::to_string(column), ": ", cause),
      {{"line", line}, {"column", column}});
}

/// The position just after the string or comment that starts at `start`.
std::size_t end_of_text(std::string_view text, std::size_t start) {
  if (text[start] == '#') return std::min(text.find('\n', start), text.size());
  const char quote = text[start];
  const std::string delimiter(text.substr(start, 3) == std::string(3, quote) ? 3 : 1, quote);
  std::size_t position = start + delimiter.size();
  while (position < text.size() && !text.substr(position).starts_with(delimiter))
    position += quote == '"' && text[position] == '\\' ? 2U : 1U;
  return std::min(text.find_first_not_of(quote, position), text.size());
}

/// toml++ does not limit the parts of a dotted key, and overflows the stack on the tables that a long one makes.
void check_key_lengths(std::string_view text) {
  // Codex's longest key has about six parts.
  constexpr int max_dots = 16;
  int dots = 0;
  for (std::size_t at = text.find_first_of("\"'#.=,\n"); at < text.size(); at = text.find_first_of("\"'#.=,\n", at)) {
    if (text[at] == '"' || text[at] == '\'' || text[at] == '#') {
      at = end_of_text(text, at);
      continue;
    }
    dots = text[at] == '.' ? dots + 1 : 0;
    if (dots > max_dots) {
      const std::string_view before = text.substr(0, at);
      const auto line = static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1;
      throw_syntax_error("a key has too many parts", line, at - before.rfind('\n'));
    }
    ++at;
  }
}

Json toml_to_json(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* array = node.as_array()) {
    Json items = Json::array();
    for (const toml::node& item : *array) items.push_back(toml_to_json(item));
    return items;
  }
  const toml::table* table = node.as_table();
  if (table == nullptr) return nullptr;
  std::vector<std::pair<const toml::key*, const toml::node*>> members;
  for (const auto& [key, value] : *table) members.emplace_back(&key, &value);
  std::ranges::sort(members, [](const auto& left, const auto& right) {
    return left.first->source().begin < right.first->source().begin;
  });
  Json object;
  for (const auto& [key, value] : members) object.set(key->str(), toml_to_json(*value));
  return object;
}

}  // namespace

Json parse_toml(std::string_view text) {
  check_key_lengths(text);
  try {
    return toml_to_json(toml::parse(text));
  } catch (const toml::parse_error& fault) {
    throw_syntax_error(fault.description(), fault.source().begin.line, fault.source().begin.column);
  }
}

}  // namespace parley::internal::config
