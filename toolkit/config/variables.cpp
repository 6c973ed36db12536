#include "toolkit/config/variables.hpp"

#include <algorithm>

#include "client/base/ascii.hpp"
#include "client/base/credentials.hpp"
#include "client/base/text.hpp"
#include "parley/paths.hpp"
#include "toolkit/config/settings.hpp"

namespace parley::internal::config {
namespace {

/// Each level recurses, and real files use two at most.
constexpr int max_nested_defaults = 8;

constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/// Whether a word is written as environment variables are, such as API_KEY.
bool is_upper_case_name(std::string_view word) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto fits = [&](char letter) { return is_upper(letter) || letter == '_' || (letter >= '0' && letter <= '9'); };
  return !word.empty() && is_upper(word.front()) && std::ranges::all_of(word, fits);
}

bool is_workspace_variable(std::string_view name) {
  return name == "workspaceFolder" || name == "workspaceRoot" || name == "workspacePath" ||
         name == "CLAUDE_PROJECT_DIR";
}

/// Takes the braces at the start of `text`, and returns what is inside.
std::string_view take_inside_braces(std::string_view& text) {
  std::size_t open = 0;
  for (std::size_t position = 0; position < text.size(); ++position) {
    if (text[position] == '{') ++open;
    if (text[position] != '}' || --open != 0) continue;
    const std::string_view inside = text.substr(1, position - 1);
    text.remove_prefix(position + 1);
    return inside;
  }
  throw UsageError("a value has a variable whose { is never closed");
}

[[noreturn]] void throw_no_value(std::string_view written, std::string_view name) {
  std::string_view cause = " is not set";
  if (name.starts_with("input:") || name.starts_with("user_config.")) {
    cause = " was given no value";
  } else if (is_workspace_variable(name) || name == "workspaceFolderBasename") {
    cause = " is not set, as there is no project here: start in the project's folder, or give a workspace folder";
  } else if (name.find(':') != std::string_view::npos && !name.starts_with("env:")) {
    cause = " is of a kind that only its own host can expand";
  }
  throw UsageError(concat("the variable ", in_quotes(written), cause));
}

/// One of VS Code's "inputs", or of a plugin's "userConfig".
ConfigInput read_input(std::string_view id, const Json& declared) {
  ConfigInput input{.id = std::string(id),
                    .description = std::string(declared["description"].string_or(id)),
                    .password = declared["password"] == Json(true) || declared["sensitive"] == Json(true)};
  const Json& fallback = declared["default"];
  if (!fallback.is_null()) input.default_value = fallback.string_or(fallback.dump());
  for (const Json& choice : declared["options"])
    input.choices.emplace_back(choice.string_or(choice["value"].string_or({})));
  return input;
}

}  // namespace

Variables::Variables(const Document& document, const ConfigOptions& options) : document_(document), options_(options) {
  for (const std::string_view path : {"inputs", "mcp.inputs"}) {
    for (const Json& input : nested_setting(document.root, path)) {
      const std::string_view id = input["id"].string_or({});
      inputs_.emplace(id, read_input(id, input));
    }
  }
  for (const auto& [id, input] : document.plugin_manifest["userConfig"].members())
    inputs_.emplace(id, read_input(id, input));
}

std::string Variables::expand_nested(std::string_view text, const Environment& own, int depth) {
  if (depth > max_nested_defaults) throw UsageError("the defaults of a variable are nested too deeply");
  const VariableSyntax& syntax = document_.host->variables;
  std::string expanded;
  while (!text.empty()) {
    if (syntax.dollar_braces && text.starts_with("${")) {
      expanded += take_dollar_braces(text, own, depth);
    } else if (syntax.dollar && text.starts_with('$')) {
      expanded += take_dollar(text, own);
    } else if ((syntax.env_braces && text.starts_with("{env:")) || (syntax.file_braces && text.starts_with("{file:"))) {
      expanded += take_braces(text);
    } else {
      expanded += text.front();
      text.remove_prefix(1);
    }
  }
  return expanded;
}

std::string Variables::take_dollar_braces(std::string_view& text, const Environment& own, int depth) {
  text.remove_prefix(1);
  const std::string_view inside = take_inside_braces(text);
  const std::size_t mark = inside.find(":-");
  const std::string name(inside.substr(0, mark));
  const std::optional<std::string> value = value_of(name, own);
  if (mark != std::string_view::npos && value.value_or("").empty())
    return expand_nested(inside.substr(mark + 2), own, depth + 1);
  if (!value) throw_no_value(concat("${", name, "}"), name);
  return *value;
}

std::string Variables::take_dollar(std::string_view& text, const Environment& own) {
  const std::string written(text.substr(0, text.find_first_not_of(name_characters, 1)));
  text.remove_prefix(written.size());
  const std::string name = written.substr(1);
  if (name.empty()) return written;
  if (const auto found = own.find(name); found != own.end()) return found->second;
  const std::optional<std::string> value = from_environment(name);
  // Others are left as they are, since they may be a script's `$1` or part of a password.
  if (!value && is_upper_case_name(name)) throw_no_value(written, name);
  return value.value_or(written);
}

std::string Variables::take_braces(std::string_view& text) {
  const std::string_view inside = take_inside_braces(text);
  const std::string name(inside.substr(inside.find(':') + 1));
  if (inside.starts_with("file:")) return from_file(name);
  const std::optional<std::string> value = from_environment(name);
  if (!value) throw_no_value(concat("{", inside, "}"), inside);
  return *value;
}

std::string Variables::expand_value(std::string_view text) {
  const Host& host = *document_.host;
  // "$TOKEN" or "Bearer $TOKEN". A dollar anywhere else may be part of a password.
  const std::size_t last_word = text.rfind(' ') + 1;
  const bool ends_in_variable =
      text.substr(last_word).starts_with('$') && is_upper_case_name(text.substr(last_word + 1));
  if (ends_in_variable && host.id == ConfigHost::generic)
    return expand(concat(text.substr(0, last_word), "${", text.substr(last_word + 1), "}"));
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const bool has_dollar_braces = has("${") && has("}");
  if ((ends_in_variable && !host.variables.dollar) || (has_dollar_braces && !host.variables.dollar_braces) ||
      (has("{env:") && !has_dollar_braces && !host.variables.env_braces)) {
    std::string_view advice = "write the value itself";
    if (host.id == ConfigHost::codex) advice = "use env_vars, env_http_headers or bearer_token_env_var";
    if (host.variables.env_braces) advice = "write {env:NAME}";
    if (host.variables.dollar_braces) advice = "write ${NAME}";
    throw UsageError(concat("a value has a variable that ", host.name, " would send as it stands: ", advice));
  }
  return expand(text);
}

std::string Variables::expand_path(std::string_view text) {
  if (text != "~" && !text.starts_with("~/")) return expand(text);
  const std::optional<std::string> home = home_folder(options_);
  if (!home) throw_no_value("HOME", "HOME");
  return *home + expand(text.substr(1));
}

std::filesystem::path Variables::locate(std::string_view text) {
  return document_.workspace.folder / path_from_utf8(expand_path(text));
}

std::optional<std::string> Variables::value_of(const std::string& name, const Environment& own) {
  for (const std::string_view kind : {"input:", "user_config."})
    if (name.starts_with(kind)) return from_input(name.substr(kind.size()));
  if (name.starts_with("env:")) return from_environment(name.substr(name.find(':') + 1));
  if (name == "/" || name == "pathSeparator") return std::string(1, char{std::filesystem::path::preferred_separator});
  if (name == "userHome") return home_folder(options_);
  const std::filesystem::path& workspace = document_.workspace.folder;
  if (!workspace.empty() && is_workspace_variable(name)) return path_to_utf8(workspace);
  if (!workspace.empty() && name == "workspaceFolderBasename") return path_to_utf8(workspace.filename());
  if (!document_.plugin_folder.empty() && name == "CLAUDE_PLUGIN_ROOT") return path_to_utf8(document_.plugin_folder);
  if (!document_.folder.empty() && name == "extensionPath") return path_to_utf8(document_.folder);
  if (const auto found = own.find(name); found != own.end()) return found->second;
  return from_environment(name);
}

std::optional<std::string> Variables::from_environment(const std::string& name) {
  std::optional<std::string> value = environment_variable(options_, name);
  if (value) note_if_secret(name, *value);
  return value;
}

std::optional<std::string> Variables::from_input(const std::string& id) {
  const ConfigInput& input = inputs_.try_emplace(id, ConfigInput{.id = id, .description = id}).first->second;
  if (!answers_.contains(id)) {
    const std::optional<std::string> given = options_.input ? options_.input(input) : std::nullopt;
    answers_[id] = given ? given : input.default_value;
  }
  const std::optional<std::string>& answer = answers_[id];
  if (answer && input.password) secrets_.push_back(*answer);
  if (answer && !input.password) note_if_secret(id, *answer);
  return answer;
}

std::string Variables::from_file(std::string_view path) {
  const std::string name = path.starts_with("~/") ? expand_path("~").append(path.substr(1)) : std::string(path);
  const std::string text = read_config_file(document_.folder / path_from_utf8(name));
  // A value is kept in a file of its own because it is a secret.
  return secrets_.emplace_back(trim_space(text));
}

void Variables::note_if_secret(std::string_view name, const std::string& value) {
  for (std::string& secret : credentials_in(name, value)) secrets_.push_back(std::move(secret));
  if (looks_random(value)) secrets_.push_back(value);
}

}  // namespace parley::internal::config
