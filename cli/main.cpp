#include <cstring>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"

namespace parley::cli {
namespace {

/// As shells report a process that a signal ended.
constexpr int signal_exit(int number) { return 128 + number; }

Invocation checked_invocation(const std::vector<std::string>& words) {
  try {
    Invocation given = parse_invocation(words);
    if (given.command != nullptr) check_outputs(given);
    return given;
  } catch (const UsageError&) {
    if (const std::string report = report_named_in(words); is_report_or_new(report)) write_error_junit(report, "");
    throw;
  }
}

Exit execute(const Invocation& given) {
  if (given.command == nullptr) {
    print({given.help});
    return Exit::success;
  }
  Target target(given);
  try {
    begin_junit(given);
    const Exit exit = given.all ? run_on_every_server(given) : given.command->run(given, target);
    target.finish();
    return exit;
  } catch (const Error&) {
    write_error_junit(given.junit, given.command->name);
    throw;
  }
}

int execute_and_report(const std::vector<std::string>& words) {
  try {
    return static_cast<int>(execute(checked_invocation(words)));
  } catch (const Error& error) {
    print_current_error(asks_for_json(words));
    return interrupting_signal() != 0 ? signal_exit(interrupting_signal()) : static_cast<int>(exit_for(error));
  }
}

}  // namespace
}  // namespace parley::cli

int main(int argc, char** argv) {
  using namespace parley::cli;
  prepare_streams();
  try {
    return execute_and_report({argv + 1, argv + argc});
  } catch (const OutputFailed& failed) {
    constexpr int broken_pipe = 13;
    if (means_closed_pipe(failed.error)) return signal_exit(broken_pipe);
    if (interrupting_signal() != 0) return signal_exit(interrupting_signal());
    tell({"parley: cannot write to stdout: ", std::strerror(failed.error)});
  } catch (const std::exception& error) {
    tell({"parley: ", error.what()});
  }
  return static_cast<int>(Exit::usage);
}
