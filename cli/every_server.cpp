// `--all`: one command for each server of a config file.
#include <algorithm>
#include <future>
#include <semaphore>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/junit.hpp"

namespace parley::cli {
namespace {

/// More than most files name, and few enough that starting them together does not run a machine out of memory.
constexpr std::ptrdiff_t most_servers_at_once = 16;

struct ServerOutcome {
  Exit exit = Exit::success;
  std::string out{};
  std::string err{};
};

bool is_list(const Command& command) {
  constexpr std::array lists{tools_command, resources_command, templates_command, prompts_command};
  return std::ranges::count(lists, command.run) != 0;
}

ServerOutcome run_on_server(Invocation given, const std::string& name) {
  given.server = name;
  given.junit.clear();
  CapturedOutput captured;
  Exit exit = Exit::success;
  try {
    Target target(given);
    exit = given.command->run(given, target);
  } catch (const Error& error) {
    // Few servers offer everything, so one without prompts is no failure of `prompts --all`.
    const bool has_none = error.kind() == ErrorKind::capability && is_list(*given.command);
    if (has_none && !given.json) {
      tell({"The server declares no " + std::string(given.command->name) + "."});
    } else {
      print_current_error(given.json);
    }
    if (!has_none) exit = exit_for(error);
  }
  return {exit, std::move(captured.out), std::move(captured.err)};
}

std::string with_each_line_after(const std::string& prefix, std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.append(prefix).append(line).append("\n");
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

void print_outcome(const std::string& name, const ServerOutcome& outcome, bool json) {
  if (json) {
    const Json value = Json::parse(outcome.out);
    const char* key = value.contains("kind") ? "error" : "result";
    print_json({{"server", name}, {"exit", static_cast<int>(outcome.exit)}, {key, value}}, true);
  } else if (is_terminal(Stream::out)) {
    print({{one_line(name), Style::bold}, "\n", with_each_line_after("  ", outcome.out)});
  } else if (!outcome.out.empty()) {
    print({with_each_line_after(one_line(name) + '\t', outcome.out)});
  }
  if (!outcome.err.empty()) tell({with_each_line_after(one_line(name) + ": ", outcome.err)});
}

}  // namespace

Exit run_on_every_server(const Invocation& given) {
  std::vector<std::string> names;
  for (const ServerConfig& server : load_config(given.config).servers)
    if (!server.disabled) names.push_back(server.name);
  if (names.empty()) throw UsageError(given.config + " has no server in use");

  std::counting_semaphore<most_servers_at_once> places(most_servers_at_once);
  std::vector<std::future<ServerOutcome>> outcomes;
  outcomes.reserve(names.size());
  for (const std::string& name : names) {
    places.acquire();
    outcomes.push_back(std::async(std::launch::async, [&] {
      const std::shared_ptr<void> place(nullptr, [&](void* /*none*/) { places.release(); });
      return run_on_server(given, name);
    }));
  }

  Exit first_failure = Exit::success;
  std::vector<ReportCase> cases;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const ServerOutcome outcome = outcomes[index].get();
    if (interrupting_signal() != 0) throw CancelledError("the command was stopped");
    print_outcome(names[index], outcome, given.json);
    cases.push_back({.name = names[index], .failure = outcome.exit == Exit::success ? "" : outcome.out + outcome.err});
    if (first_failure == Exit::success) first_failure = outcome.exit;
  }
  write_junit(given, cases);
  return first_failure;
}

}  // namespace parley::cli
