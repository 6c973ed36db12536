// The command that writes a shell's completion script.
#include <algorithm>

#include "cli/console.hpp"
#include "cli/help.hpp"

namespace parley::cli {
namespace {

/// What a value can be completed with.
struct Candidates {
  enum class Kind : std::uint8_t { nothing, files, folders, words };
  Kind kind = Kind::nothing;
  std::string words{};  ///< With spaces between them.
};

/// Goes by the value's name in the help: FILE, DIR, `one|other` and so on.
Candidates candidates_for(std::string_view value) {
  using Kind = Candidates::Kind;
  std::string words;
  const auto add = [&](std::string_view word) { words.append(words.empty() ? "" : " ").append(word); };
  if (value == "DIR") return {Kind::folders};
  if (value == "FILE" || value == "[FILE]" || value.find(".json") != std::string_view::npos) return {Kind::files};
  if (value == "DATE")
    for (const Revision revision : all_revisions) add(to_string(revision));
  if (value == "LEVEL") std::ranges::for_each(names(LogLevel{}), add);
  if (value == "[COMMAND]")
    for (const Command& command : commands()) add(command.name);
  if (value.find('|') != std::string_view::npos && lower_case(value) == value)
    std::ranges::replace_copy(value, std::back_inserter(words), '|', ' ');
  return {words.empty() ? Kind::nothing : Kind::words, words};
}

std::string bash_action(std::string_view value) {
  const auto [kind, words] = candidates_for(value);
  if (kind == Candidates::Kind::words) return "words='" + words + "'";
  if (kind == Candidates::Kind::nothing) return "words=";
  return kind == Candidates::Kind::files ? "paths=default" : "paths=dirnames";
}

std::string bash_script(const std::vector<OptionHelp>& options) {
  std::string valued;
  std::string values;
  for (const OptionHelp& option : options) {
    if (option.value.empty()) continue;
    for (const std::string& name : option.names) {
      valued.append(valued.empty() ? "" : "|").append(name);
      values += "    option" + name + ") " + bash_action(option.value) + " ;;\n";
    }
  }
  for (const Command& command : commands()) {
    std::string taken = "--help";
    for (const OptionHelp& option : options)
      for (const std::string& name : option.names)
        if (option.is_for(command) && name.starts_with("--")) taken += ' ' + name;
    values.append("    flag:").append(command.name).append(") words='" + taken + "' ;;\n");
    values.append("    operand:").append(command.name).append(") " + bash_action(command.operands) + " ;;\n");
  }
  return R"(# bash completion for parley
_parley() {
  local current=${COMP_WORDS[COMP_CWORD]} command= option= words= paths= place index word
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ $option ]]; then
      [[ $word == = ]] || option=
      continue
    fi
    case $word in
      --)
        compopt -o default 2>/dev/null
        COMPREPLY=()
        ((index + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
        ;;
      )" +
         valued +
         R"() option=$word ;;
      -*) ;;
      *) command=${command:-$word} ;;
    esac
  done
  if [[ $option ]]; then
    place=option$option
    current=${current#=}
  elif [[ $current == -* ]]; then
    place=flag:$command
  else
    place=operand:$command
  fi
  case $place in
    flag:) words='--help --version' ;;
    operand:) )" +
         bash_action("[COMMAND]") + " ;;\n" + values + R"(  esac
  [[ -z $paths ]] || compopt -o "$paths" 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -F _parley parley
)";
}

/// For the inside of single quotes, in a specification of `_arguments` or `_describe`.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '\'') {
      escaped += "'\\''";
      continue;
    }
    if (std::string_view("[]:\\").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

std::string zsh_action(std::string_view value) {
  const auto [kind, words] = candidates_for(value);
  const std::string message = ':' + zsh_text(value) + ':';
  if (kind == Candidates::Kind::words) return message + '(' + words + ')';
  if (kind == Candidates::Kind::nothing) return message + ' ';
  return message + (kind == Candidates::Kind::files ? "_files" : "_files -/");
}

std::string zsh_arguments(const Command& command, const std::vector<OptionHelp>& options) {
  std::string call = "_arguments '--help[Show help]'";
  for (const OptionHelp& option : options) {
    if (!option.is_for(command)) continue;
    for (const std::string& name : option.names) {
      call.append(" \\\n        '").append(option.repeatable ? "*" : "").append(name);
      if (!option.value.empty()) call += name.starts_with("--") ? '=' : '+';
      call += '[' + zsh_text(option.summary) + ']' + (option.value.empty() ? "" : zsh_action(option.value)) + '\'';
    }
  }
  return command.operands.empty() ? call : call + " \\\n        '*" + zsh_action(command.operands) + '\'';
}

std::string zsh_script(const std::vector<OptionHelp>& options) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands()) {
    summaries.append("\n    '").append(command.name).append(':' + zsh_text(command.summary) + '\'');
    cases.append("    ").append(command.name).append(")\n      " + zsh_arguments(command, options) + " ;;\n");
  }
  return R"(#compdef parley
_parley() {
  local -a summaries=()" +
         summaries + R"()
  local dashes=${words[(i)--]}
  if ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
  elif ((CURRENT == 2)); then
    _describe command summaries
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)" + cases +
         R"(  esac
}
if [[ $funcstack[1] == _parley ]]; then _parley "$@"; else compdef _parley parley; fi
)";
}

}  // namespace

Exit completion_command(const Invocation& given, Target& /*target*/) {
  const std::string& shell = given.operands.front();
  if (shell != "bash" && shell != "zsh") throw UsageError("completion takes bash or zsh, not " + brief(shell));
  print({shell == "bash" ? bash_script(option_table()) : zsh_script(option_table())});
  return Exit::success;
}

}  // namespace parley::cli
