#include "transports/stdio/command_line.hpp"

#include <stdexcept>

#include "client/base/text.hpp"

namespace parley::internal {
namespace {

/// Backslashes stand for themselves, except in front of a quote, where each needs another.
std::string quote_word(std::string_view word) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

/// Inside quotes, cmd.exe still expands variables and stops at a line break. No way to write a quote there means the
/// same to cmd.exe and to every program behind it. The word may be a secret, so the message leaves it out.
void refuse_batch_syntax(std::string_view word, std::string_view which) {
  const std::size_t at = word.find_first_of("\"%\r\n\x1A");
  if (at == std::string_view::npos) return;
  throw std::invalid_argument(concat("it is a batch file, and cmd.exe would not keep the ",
                                     in_quotes(word.substr(at, 1)), " in ", which,
                                     " as text. Use an environment variable, or start the program behind the file"));
}

}  // namespace

std::string program_command_line(std::string_view program, const std::vector<std::string>& arguments) {
  // The first word has no escapes, and needs none: a path holds no quote.
  std::string line = concat("\"", program, "\"");
  for (const std::string& argument : arguments) {
    const bool plain = !argument.empty() && argument.find_first_of(" \t\r\n\v\"*?") == std::string::npos;
    line.append(" ").append(plain ? argument : quote_word(argument));
  }
  return line;
}

std::string batch_command_line(std::string_view script, const std::vector<std::string>& arguments) {
  constexpr std::string_view plain_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@\\";
  refuse_batch_syntax(script, "its path");
  // No AutoRun commands, no !variables!, and only the outermost quotes removed.
  std::string line = concat("cmd.exe /d /e:on /v:off /s /c \"\"", script, "\"");
  for (std::size_t number = 0; const std::string& argument : arguments) {
    refuse_batch_syntax(argument, "argument " + std::to_string(++number));
    const bool plain = !argument.empty() && argument.find_first_not_of(plain_characters) == std::string::npos;
    line.append(" ").append(plain ? argument : quote_word(argument));
  }
  return line + '"';
}

}  // namespace parley::internal
