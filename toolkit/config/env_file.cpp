#include "toolkit/config/env_file.hpp"

#include <algorithm>
#include <optional>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "parley/error.hpp"

namespace parley::internal::config {
namespace {

constexpr std::string_view blanks = " \t\r";

void skip_blanks(std::string_view& text) { text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size())); }

std::string_view without_blanks(std::string_view text) {
  skip_blanks(text);
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Takes a value in quotes, which may span lines. Nothing if the quote is never closed.
std::optional<std::string> take_quoted(std::string_view& text) {
  const char quote = text.front();
  std::string value;
  for (text.remove_prefix(1); !text.empty() && text.front() != quote; text.remove_prefix(1)) {
    if (quote == '"' && (text.starts_with("\\n") || text.starts_with("\\\""))) {
      text.remove_prefix(1);
      value += text.front() == 'n' ? '\n' : '"';
    } else if (!text.starts_with("\r\n")) {
      value += text.front();
    }
  }
  if (text.empty()) return std::nullopt;
  take_line(text);
  return value;
}

/// Takes what follows the `=`.
std::optional<std::string> take_value(std::string_view& text) {
  const std::string_view start = without_blanks(text.substr(0, text.find('\n')));
  if (start.starts_with('"') || start.starts_with('\'')) {
    skip_blanks(text);
    return take_quoted(text);
  }
  const std::string_view line = take_line(text);
  return std::string(without_blanks(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
}

}  // namespace

std::map<std::string, std::string> parse_env_file(std::string_view text) {
  if (valid_utf8_length(text) != text.size() || text.find('\0') != std::string_view::npos)
    throw UsageError("its envFile is not UTF-8");
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::map<std::string, std::string> variables;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = text.substr(0, text.size() - rest.size());
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (without_blanks(line).empty() || without_blanks(line).starts_with('#')) {
      take_line(rest);
      continue;
    }
    std::string_view name = without_blanks(line.substr(0, line.find('=')));
    if (name.starts_with("export ")) name = without_blanks(name.substr(name.find(' ')));
    const bool named = line.find('=') != line.npos && !name.empty() && name.find_first_of(blanks) == name.npos;
    rest.remove_prefix(line.find('=') + 1);
    const std::optional<std::string> value = named ? take_value(rest) : std::nullopt;
    if (!value)
      throw UsageError(concat("line ", std::to_string(std::ranges::count(before, '\n') + 1), " of its envFile ",
                              named ? "has a quote that is never closed" : "is not NAME=value"));
    variables[std::string(name)] = *value;
  }
  return variables;
}

}  // namespace parley::internal::config
