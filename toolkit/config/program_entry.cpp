// An entry for a program.
#include <algorithm>

#include "client/base/text.hpp"
#include "parley/paths.hpp"
#include "toolkit/config/entry.hpp"
#include "toolkit/config/env_file.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

/// The program and its arguments, not yet expanded.
std::vector<std::string> command_words(const Json& entry) {
  const Json command = setting(entry, {"command", "path"});
  const Json arguments = setting(entry, {"args"});
  if (!arguments.is_null() && !arguments.is_array()) throw_wrong_kind(R"("args")", "an array", arguments);
  std::vector<std::string> words;
  for (const Json& word : command) words.push_back(scalar_text(word, R"(each part of "command")"));
  if (!command.is_array()) {
    // Cursor takes "npx -y server" as a command. A path or a variable, though, may have spaces of its own.
    const std::string line = text_setting(entry, {"command", "path"});
    words = split_words(line);
    if (!words.empty() && words.front().find_first_of("/\\$") != std::string::npos) words = {line};
    if (words.size() > 1 && line.find_first_of("\"'") != std::string::npos)
      throw UsageError(R"("command" has quotes, but no shell reads it: put the arguments in "args")");
  }
  if (words.empty()) throw UsageError(R"(it has no "command")");
  for (const Json& word : arguments) words.push_back(scalar_text(word, R"(each of "args")"));
  return words;
}

Environment read_environment(const Json& entry, Variables& variables) {
  Environment environment;
  if (const std::string file = text_setting(entry, {"envFile"}); !file.empty())
    environment = parse_env_file(read_config_file(variables.locate(file)));
  for (const auto& [name, value] : environment) variables.note_if_secret(name, value);
  // Codex passes these on, if they are set.
  const Json passed = setting(entry, {"env_vars"});
  if (!passed.is_null() && !passed.is_array()) throw_wrong_kind(R"("env_vars")", "an array", passed);
  for (const Json& item : passed) {
    const std::string name = scalar_text(item.is_object() ? item["name"] : item, R"(each of "env_vars")");
    if (const auto value = variables.from_environment(name)) environment[name] = *value;
  }
  for (auto& [name, value] : read_pairs(map_setting(entry, {"env", "environment"}), variables))
    environment[name] = std::move(value);
  return environment;
}

/// mcp-remote expands `${NAME}` in a `--header` from its own environment, which keeps a token off its command line.
/// Returns variables that expand to themselves, for that argument.
Environment left_to_program(const Environment& environment) {
  Environment unexpanded;
  for (const auto& variable : environment) unexpanded[variable.first] = concat("${", variable.first, "}");
  return unexpanded;
}

}  // namespace

void read_program(ServerConfig& server, const Document& document, Variables& variables) {
  // Zed's older entries have "path", "args" and "env" inside "command".
  const Json command = setting(server.entry, {"command"});
  const Json entry = command.is_object() ? command : server.entry;
  const std::vector<std::string> words = command_words(entry);
  server.command = variables.expand_path(words.front());
  if (server.command.empty()) throw UsageError(R"(its "command" is empty)");

  Environment& environment = server.spawn.env;
  environment = read_environment(entry, variables);
  const bool is_mcp_remote =
      std::ranges::any_of(words, [](const std::string& word) { return word.find("mcp-remote") != std::string::npos; });
  const Environment for_headers = is_mcp_remote ? left_to_program(environment) : environment;
  for (std::size_t index = 1; index < words.size(); ++index)
    server.arguments.push_back(
        variables.expand(words[index], words[index - 1] == "--header" ? for_headers : environment));
  if (!document.plugin_folder.empty()) environment.emplace("CLAUDE_PLUGIN_ROOT", path_to_utf8(document.plugin_folder));

  if (document.workspace.programs_start_there) server.spawn.cwd = path_to_utf8(document.workspace.folder);
  if (const std::string cwd = text_setting(entry, {"cwd"}); !cwd.empty())
    server.spawn.cwd = path_to_utf8(variables.locate(cwd));
}

}  // namespace parley::internal::config
