#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/files.hpp"
#include "cli/junit.hpp"

namespace parley::cli {
namespace {

/// As shells report a process that a signal ended.
constexpr int signal_exit(int number) { return 128 + number; }

/// A failure to write the report must not hide the error that it is about.
void write_error_report(const Invocation& given, const Target& target, const Json& error) {
  try {
    if (!given.junit.empty() && target.may_write(given.junit))
      write_junit(given,
                  {{.name = std::string(given.command->name), .failure = error_report(error), .is_error = true}});
  } catch (const ReportNotWritten& unwritten) {
    warn(unwritten.what());
  }
}

Exit execute(const Invocation& given) {
  if (given.command == nullptr) {
    print({given.help});
    return Exit::success;
  }
  check_outputs(given);
  Target target(given);
  try {
    const Exit exit = given.command->run(given, target);
    target.finish();
    return exit;
  } catch (const ReportNotWritten&) {
    throw;
  } catch (const Error&) {
    write_error_report(given, target, current_error_json());
    throw;
  }
}

int execute_and_report(const std::vector<std::string>& words) {
  // Known apart from the rest, so that a mistake in the rest is reported as JSON too.
  const auto options_end = std::ranges::find(words, "--");
  const bool json = std::find(words.begin(), options_end, "--json") != options_end;
  try {
    return static_cast<int>(execute(parse_invocation(words)));
  } catch (const Error& error) {
    if (json) {
      print_json(current_error_json(), true);
    } else {
      tell({{"parley: ", Style::red}, error_report(current_error_json())});
    }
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
    if (failed.error == EPIPE || interrupting_signal() != 0)
      return signal_exit(failed.error == EPIPE ? broken_pipe : interrupting_signal());
    tell({"parley: cannot write to stdout: ", std::strerror(failed.error)});
  } catch (const std::exception& error) {
    tell({"parley: ", error.what()});
  }
  return static_cast<int>(Exit::usage);
}
