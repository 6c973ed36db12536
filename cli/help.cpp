#include "cli/help.hpp"

#include <algorithm>

namespace parley::cli {
namespace {

std::string help_line(std::string name, std::string_view summary) {
  constexpr std::size_t first_column = 32;  // All but a few names fit.
  name.resize(std::max(name.size() + 2, first_column), ' ');
  return "  " + name.append(summary) + '\n';
}

/// The options that every command with a server takes, under their headings.
std::string common_options(const std::vector<OptionHelp>& options) {
  std::string text;
  std::string group;
  for (const OptionHelp& option : options) {
    if (!option.commands.empty()) continue;
    if (std::exchange(group, option.group) != option.group) text += '\n' + group + ":\n";
    text += help_line(option.synopsis(), option.summary);
  }
  return text;
}

}  // namespace

bool OptionHelp::is_for(const Command& command) const {
  return commands.empty() ? command.server != ServerUse::none : std::ranges::count(commands, command.name) != 0;
}

std::string OptionHelp::synopsis() const {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return value.empty() ? text : text + ' ' + value;
}

std::string synopsis(const Command& command) {
  return std::string(command.name).append(command.operands.empty() ? "" : " ").append(command.operands);
}

std::string general_help() {
  std::string text = "usage: parley COMMAND [ARGS] [OPTIONS] " + std::string(server_synopsis) + "\n\nCommands:\n";
  for (const Command& command : commands()) text += help_line(synopsis(command), command.summary);
  return text + common_options(option_table()) +
         "\nparley help COMMAND shows a command's own options, and an example.\n";
}

std::string command_help(const Command& command) {
  const std::vector<OptionHelp> options = option_table();
  const bool has_server = command.server != ServerUse::none;
  std::string text = "usage: parley " + synopsis(command);
  if (has_server) text.append(" [OPTIONS] ").append(server_synopsis);
  text.append("\n\n").append(command.summary).append(".\n");
  if (!command.example.empty()) text.append("\nExample:\n  parley ").append(command.example).append("\n");
  std::string own;
  for (const OptionHelp& option : options)
    if (!option.commands.empty() && option.is_for(command)) own += help_line(option.synopsis(), option.summary);
  if (!own.empty()) text += "\nOptions:\n" + own;
  return has_server ? text + common_options(options) : text;
}

std::string shell_help() {
  std::string text;
  for (const Command& command : commands())
    if (command.server == ServerUse::shared) text += help_line(synopsis(command), command.summary);
  return text + help_line("help [COMMAND]", "Show this list, or a command's options") +
         help_line("exit", "Leave, as the end of input does");
}

}  // namespace parley::cli
