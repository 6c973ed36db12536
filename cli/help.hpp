#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace parley::cli {

/// One option, as help, completions and the manual page show it.
struct OptionHelp {
  std::vector<std::string> names{};  ///< With their dashes, the letter first.
  std::string value{};               ///< Such as "FILE". Empty for a flag.
  std::string summary{};
  std::string group{};
  std::vector<std::string> commands{};  ///< Those that take it. Empty if all do that reach a server.
  bool repeatable = false;

  [[nodiscard]] bool is_for(const Command& command) const;
  /// "-e, --env NAME[=VALUE]"
  [[nodiscard]] std::string synopsis() const;
};
/// Every option that `parse_invocation` knows, in order.
std::vector<OptionHelp> option_table();

inline constexpr std::string_view server_synopsis = "(-- PROGRAM [ARG...] | --url URL | --config FILE)";
/// "call TOOL [KEY=VALUE...]"
std::string synopsis(const Command& command);

std::string general_help();
std::string command_help(const Command& command);
/// The commands that a line of `parley shell` may hold.
std::string shell_help();

}  // namespace parley::cli
