// The command that writes the manual page, in the language of man(7).
#include <array>

#include "cli/console.hpp"
#include "cli/help.hpp"

namespace parley::cli {
namespace {

/// Text that roff prints as it is, with hyphens and quotes that can be pasted into a shell.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char character : text) {
    constexpr std::string_view special = "\\-'";
    constexpr std::array escapes{"\\e", "\\-", "\\(aq"};
    if (const std::size_t index = special.find(character); index != std::string_view::npos) {
      escaped += escapes.at(index);
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string roff_entry(std::string_view term, std::string_view meaning) {
  return ".TP\n\\fB" + roff_text(term) + "\\fR\n" + roff_text(meaning) + '\n';
}

std::string command_section(const std::vector<OptionHelp>& options) {
  std::string page = ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    page += roff_entry(synopsis(command), command.summary) + ".RS\n";
    if (!command.example.empty()) page += ".PP\n.EX\nparley " + roff_text(command.example) + "\n.EE\n";
    for (const OptionHelp& option : options)
      if (!option.commands.empty() && option.is_for(command)) page += roff_entry(option.synopsis(), option.summary);
    page += ".RE\n";
  }
  return page;
}

std::string option_section(const std::vector<OptionHelp>& options) {
  std::string page = ".SH OPTIONS\n";
  std::string group;
  for (const OptionHelp& option : options) {
    if (!option.commands.empty()) continue;
    if (std::exchange(group, option.group) != option.group) page += ".SS " + roff_text(group) + '\n';
    page += roff_entry(option.synopsis(), option.summary);
  }
  return page;
}

std::string exit_section() {
  std::string page = ".SH EXIT STATUS\n";
  for (std::size_t code = 0; code < exit_meanings.size(); ++code)
    page += roff_entry(std::to_string(code), exit_meanings.at(code));
  return page + roff_entry("130, 143", "Ctrl-C or SIGTERM");
}

}  // namespace

Exit manual_command(const Invocation& /*given*/, Target& /*target*/) {
  const std::vector<OptionHelp> options = option_table();
  print({".TH PARLEY 1 \"\" \"Parley " + std::string(version) + "\" \"User Commands\"\n.nh\n.ad l\n",
         ".SH NAME\nparley \\- use and test Model Context Protocol servers\n",
         ".SH SYNOPSIS\n.B parley\nCOMMAND [ARGS] [OPTIONS] " + roff_text(server_synopsis) + '\n',
         ".SH DESCRIPTION\n.B parley\nstarts or dials one MCP server, runs the command against it, and closes the\n",
         "connection. Results go to stdout. Warnings, progress and questions go to stderr.\n", command_section(options),
         option_section(options), exit_section(), ".SH ENVIRONMENT\n", roff_entry("NO_COLOR", "Turns colour off"),
         roff_entry("PARLEY_CLIENT_SECRET", "The secret of --client-id"),
         roff_entry("SSL_CERT_FILE, https_proxy", "A private CA, and a proxy"), ".SH FILES\n",
         roff_entry("$XDG_STATE_HOME/parley/tokens.json", "The tokens of login. The default folder is ~/.local/state"),
         roff_entry("PREFIX/share/parley/run-file.schema.json", "The JSON Schema of run files, for editors")});
  return Exit::success;
}

}  // namespace parley::cli
