#include "cli/commands.hpp"

#include <array>

#include "cli/advice.hpp"
#include "cli/console.hpp"

namespace parley::cli {

std::span<const Command> commands() {
  constexpr std::size_t many = SIZE_MAX;
  constexpr ServerUse shared = ServerUse::shared;
  constexpr ServerUse none = ServerUse::none;
  static constexpr auto table = std::to_array<Command>({
      {"info", "", 0, 0, "Show the server's name, revision and capabilities", info_command, "info -- ./server", shared},
      {"tools", "[TOOL]", 0, 1, "List the tools, or describe one", tools_command, "tools --config mcp.json --all",
       shared},
      {"resources", "", 0, 0, "List the resources", resources_command, "resources --url https://example.com/mcp",
       shared},
      {"templates", "", 0, 0, "List the resource templates", templates_command, "templates -- ./server", shared},
      {"prompts", "", 0, 0, "List the prompts", prompts_command, "prompts --json -- ./server", shared},
      {"call", "TOOL [KEY=VALUE...]", 1, many, "Call a tool", call_command,
       "call get-sum a=1 b=2 -- npx -y @modelcontextprotocol/server-everything", shared},
      {"read", "URI", 1, 1, "Read a resource", read_command, "read note://today -o today.txt -- ./server", shared},
      {"prompt", "NAME [KEY=VALUE...]", 1, many, "Fill in a prompt", prompt_command,
       "prompt review language=cpp -- ./server", shared},
      {"watch", "URI", 1, 1, "Report each change of a resource", watch_command,
       "watch note://today --count 1 -- ./server", shared},
      {"skills", "", 0, 0, "List the skills", skills_command, "skills -- ./server", shared},
      {"skill", "NAME|URI [PATH]", 1, 2, "Verify and show a file of a skill, or list a directory", skill_command,
       "skill refunds templates/reply.md -- ./server", shared},
      {"events", "", 0, 0, "List the types of event", events_command, "events -- ./server", shared},
      {"listen", "EVENT [KEY=VALUE...]", 1, many, "Report each event of a type", listen_command,
       "listen incident.created severity=P1 --cursor cursor.json -- ./server", shared},
      {"require", "PATH...", 1, many, "Fail unless these capabilities are declared", require_command,
       "require tools resources.subscribe -- ./server", shared},
      {"snapshot", "", 0, 0, "Print the server's contract", snapshot_command, "snapshot -o contract.json -- ./server"},
      {"diff", "OLD.json [NEW.json]", 1, 2, "Compare a snapshot with another, or with the server", diff_command,
       "diff contract.json -- ./server"},
      {"generate", "[CONTRACT.json]", 0, 1, "Write a C++ header with a method for each tool", generate_command,
       "generate contract.json --namespace github -o github.hpp"},
      {"check", "", 0, 0, "Find out whether the server tells the truth", check_command,
       "check --junit check.xml -- ./server"},
      {"fuzz", "[TOOL...]", 0, many, "Look for bugs in the read-only tools, or in these", fuzz_command,
       "fuzz --seed 1 -o findings.json -- ./server"},
      {"run", "FILE", 1, 1, "Run a scenario of calls and expectations", run_command,
       "run smoke.json --url http://127.0.0.1:8000/mcp -- ./server --port 8000"},
      {"serve", "[CONTRACT.json|RECORDING]", 0, 1, "Be a server on stdio: a contract, a recording, or a real one",
       serve_command, "serve --record session.jsonl -- ./server"},
      {"login", "", 0, 0, "Authorize in a browser, and keep the tokens", login_command,
       "login --url https://example.com/mcp"},
      {"logout", "", 0, 0, "Delete the server's tokens, and revoke them", logout_command,
       "logout --url https://example.com/mcp"},
      {"shell", "", 0, 0, "Run many commands, a line each, on one connection", shell_command, "shell -- ./server"},
      {"help", "[COMMAND]", 0, 1, "Show every command, or the options of one", nullptr, "help run", none},
      {"completion", "bash|zsh", 1, 1, "Print a shell's completion script", completion_command,
       "completion bash > ~/.local/share/bash-completion/completions/parley", none},
      {"manual", "", 0, 0, "Print the manual page", manual_command, "manual | man -l -", none},
  });
  return table;
}

Json current_error_json() {
  try {
    std::rethrow_exception(secrets().redact_error(std::current_exception()));
  } catch (const Error& error) {
    return error.to_json();
  }
}

std::string error_report(const Json& error) {
  const std::string_view message = error["message"].as_string();
  std::string report = with_command_line_advice(error["fullMessage"].string_or(message), error);
  const auto add = [&](std::string_view key, std::string_view heading) {
    std::string_view text = error[key].string_or({});
    text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
    if (!text.empty() && report.find(text) == std::string::npos) report.append("\n").append(heading).append(text);
  };
  add("serverMessage", "The server's whole message:\n");
  add("httpBody", "Its reply starts with:\n");
  add("stderr", "Its stderr ends with:\n");
  add("searchPath", "PATH is ");
  add("taskId", "Its task is ");
  for (const Json& violation : error["violations"]) {
    const std::string_view pointer = violation["pointer"].as_string();
    const std::string line =
        std::string(pointer.empty() ? "it" : pointer).append(" ").append(violation["message"].as_string());
    if (message.find(line) == std::string_view::npos) report.append("\n  ").append(line);
  }
  return report;
}

void print_current_error(bool json) {
  if (json) {
    print_json(current_error_json(), true);
  } else {
    tell({{"parley: ", Style::red}, error_report(current_error_json())});
  }
}

Exit exit_for(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::usage:
      return Exit::usage;
    case ErrorKind::validation:
      return error.to_json().contains("result") ? Exit::server : Exit::usage;
    case ErrorKind::capability:
      return Exit::capability;
    case ErrorKind::connection:
    case ErrorKind::version:
      return Exit::connection;
    case ErrorKind::timeout:
      return Exit::timeout;
    case ErrorKind::authorization:
      return Exit::authorization;
    default:
      return Exit::server;
  }
}

}  // namespace parley::cli
