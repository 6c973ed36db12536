// The command that runs other commands, a line at a time, on one connection.
#include <csignal>

#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/help.hpp"
#include "cli/questions.hpp"
#include "cli/values.hpp"

namespace parley::cli {
namespace {

Exit run_line(const std::vector<std::string>& words, const Invocation& shell, Target& target) {
  if (words == std::vector<std::string>{"help"}) {
    print({shell_help()});
    return Exit::success;
  }
  Invocation given = parse_invocation(words, &shell);
  if (given.command == nullptr) {
    print({given.help});
    return Exit::success;
  }
  check_outputs(given);
  target.answers().replace(given.answers.empty() ? shell.answers : given.answers);
  return given.command->run(given, target);
}

}  // namespace

Exit shell_command(const Invocation& given, Target& target) {
  const bool interactive = can_ask();
  const Implementation server = target.share_connection().server_info();
  const std::string name = one_line(server.name.empty() ? "parley" : server.name);
  if (interactive) tell({{"Connected to " + name + ". help lists the commands, and exit leaves.", Style::dim}});
  const auto prompt = [&] {
    if (interactive) tell({{name + "> ", Style::bold}}, false);
  };

  Exit first_failure = Exit::success;
  while (true) {
    const std::optional<std::string> line = read_line(prompt, {}, true);
    if (interactive && !line) tell({""});
    if (!line && interrupting_signal() == 0) break;
    bool json = given.json;
    Exit exit = Exit::success;
    try {
      const std::vector<std::string> words = split_words(line.value_or(""));
      if (words.size() == 1 && (words.front() == "exit" || words.front() == "quit")) break;
      json = json || asks_for_json(words);
      if (!words.empty()) exit = run_line(words, given, target);
    } catch (const Error& error) {
      print_current_error(json);
      exit = exit_for(error);
    }
    clear_progress();
    if (first_failure == Exit::success) first_failure = exit;
    // As in any shell, Ctrl-C at a terminal ends only the command.
    if (interactive && interrupting_signal() == SIGINT) forget_interruption();
    if (interrupting_signal() != 0) throw CancelledError("the shell was stopped");
  }
  return interactive ? Exit::success : first_failure;
}

}  // namespace parley::cli
