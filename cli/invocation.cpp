#include "cli/invocation.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/advice.hpp"
#include "cli/help.hpp"
#include "cli/text.hpp"
#include "cli/values.hpp"

namespace parley::cli {
namespace {

const std::string server_options = "Reaching the server";
const std::string command_options = "For some commands";

void add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* type,
                    const char* help) {
  app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_server_options(CLI::App& app, Invocation& given) {
  app.option_defaults()->group(server_options);
  app.add_option("--url", given.url, "Dial this URL. With -- PROGRAM, start that and wait for it first")
      ->type_name("URL");
  app.add_option("--config", given.config, "Take the server from this mcp.json")->type_name("FILE");
  app.add_option("--server", given.server, "Its name there, if there are several")->type_name("NAME");
  app.add_option("--replay", given.replay, "Answer from a recording, with no server")->type_name("FILE");
  add_repeatable(app, "--ignore-argument", given.ignored_arguments, "NAME", "Match a recording whatever this holds");
  add_repeatable(app, "-e,--env", given.env, "NAME[=VALUE]", "Set a variable for the program, or pass on ours");
  app.add_flag("--inherit-env", given.inherit_env, "Pass on the whole environment");
  app.add_option("--cwd", given.cwd, "Start the program in this folder")->type_name("DIR");
  add_repeatable(app, "-H,--header", given.headers, "'NAME: VALUE'", "Send an HTTP header");
  app.add_option("--client-id", given.client_id, "Use this registered OAuth client")->type_name("ID");
  app.add_option("--issuer", given.issuer, "The authorization server that may see its secret")->type_name("URL");
  app.add_option("--trusted-issuer", given.trusted_issuer, "Vouch for one whose metadata is faulty")->type_name("URL");
}

void add_session_options(CLI::App& app, Invocation& given) {
  app.option_defaults()->group("For every command");
  app.add_flag("--json", given.json, "Print the result or the error as JSON");
  const auto set_timeout = [&](const std::string& text) { given.timeout = parse_duration(text); };
  app.add_option_function<std::string>("--timeout", set_timeout, "For connecting and each request: 30, 500ms, 2m")
      ->type_name("TIME");
  const auto set_revision = [&](const std::string& text) {
    std::string known;
    for (const Revision each : all_revisions) known.append(known.empty() ? "" : ", ").append(to_string(each));
    given.revision = parse_revision(text);
    if (!given.revision) throw UsageError("--revision must be one of " + known + ", not " + brief(text));
  };
  app.add_option_function<std::string>("--revision", set_revision, "Speak only this protocol revision")
      ->type_name("DATE");
  add_repeatable(app, "--assume", given.assume, "PATH", "Treat a capability as declared");
  add_repeatable(app, "--declare", given.declare, "elicitation|sampling|roots|all",
                 "Declare it, and decline such requests");
  app.add_flag("--strict", given.strict, "Fail on anything that would be a warning");
  app.add_flag("--trace", given.trace, "Show every message on stderr");
  app.add_flag("--stderr", given.show_stderr, "Show the program's stderr");
  const auto set_level = [&](const std::string& text) {
    const auto levels = names(LogLevel{});
    const auto* found = std::ranges::find(levels, lower_case(text));
    if (found == levels.end())
      throw UsageError("--log must be one of " + brief(Json::array(levels)) + ", not " + brief(text));
    given.log = static_cast<LogLevel>(found - levels.begin());
  };
  app.add_option_function<std::string>("--log", set_level, "Show the server's log from this level: debug, info, ...")
      ->type_name("LEVEL");
  add_repeatable(app, "--answer", given.answers, "ANSWER", "For a form: KEY=VALUE, JSON, accept, decline or cancel");
  add_repeatable(app, "--root", given.roots, "DIR", "Offer this folder as a root");
  app.add_option("--record", given.record, "Record the session, without credentials")->type_name("FILE");
}

void add_command_options(CLI::App& app, Invocation& given) {
  app.option_defaults()->group(command_options);
  app.add_flag("--all", given.all,
               "info, tools, resources, templates, prompts, require, check: every server of --config");
  app.add_option("--args", given.arguments, "call, prompt: the arguments as an object")->type_name("JSON|@FILE|-");
  app.add_flag("--no-check", given.no_check,
               "call, run, skill: check nothing against the tool's definition; read a dynamic skill");
  app.add_option("-o,--save,--output", given.save,
                 "call, read, prompt, skill, snapshot, generate, fuzz: write the content here, or - for stdout")
      ->type_name("FILE");
  app.add_option("--junit", given.junit, "diff, check, run, fuzz: also write a JUnit report")->type_name("FILE");
  app.add_flag("--exact", given.exact, "diff: fail on any change");
  app.add_option("--format", given.format, "diff: print the changes in this form")->type_name("text|markdown");
  add_repeatable(app, "--accept", given.accept, "ID[=REASON]", "diff, check: let this change or finding pass");
  app.add_option("--accept-file", given.accept_file, "diff, check: the same for each in this file")->type_name("FILE");
  app.add_option("--max-items", given.max_items, "check: try this many resources, templates and prompts")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->type_name("N");
  add_repeatable(app, "--call", given.calls, "TOOL[=JSON]", "check: also call this tool");
  app.add_option("--namespace", given.namespace_name, "generate: the header's namespace")->type_name("NAME");
  add_repeatable(app, "--only", given.only, "GLOB", "generate: only the tools, prompts and templates that match");
  app.add_option("--cursor", given.cursor_file, "listen: go on from the position in this file, and keep it there")
      ->type_name("FILE");
  app.add_option("--count", given.count, "watch, listen: stop after this many updates")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--repeat", given.repeat, "run: make it a load test of this many runs")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--concurrency", given.concurrency, "run: have this many of those runs under way at once")
      ->check(CLI::Range(1, 1000).description(""))
      ->type_name("N");
  add_repeatable(app, "--threshold", given.thresholds, "NAME=LIMIT", "run: demand p95=200ms, failed=1% or rate=500");
  app.add_option("--seed", given.seed, "fuzz: choose the inputs by this number")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{INT64_MAX}).description(""))
      ->type_name("N");
  const auto set_time_limit = [&](const std::string& text) { given.time_limit = parse_duration(text); };
  app.add_option_function<std::string>("--time-limit", set_time_limit, "fuzz: start no call after this long")
      ->type_name("TIME");
  add_repeatable(app, "--scope", given.scopes, "SCOPE", "login: ask for this scope");
  app.add_option("--callback-port", given.callback_port, "login: receive the browser on this port")->type_name("PORT");
  app.add_option("--redirect-uri", given.redirect_uri, "login: the client's registered redirect URI")->type_name("URL");
}

void add_options(CLI::App& app, Invocation& given) {
  app.set_help_flag();
  add_server_options(app, given);
  add_session_options(app, given);
  add_command_options(app, given);
}

OptionHelp described(const CLI::Option& option) {
  OptionHelp help{.value = option.get_type_name(),
                  .summary = option.get_description(),
                  .group = option.get_group(),
                  .repeatable = option.get_expected_max() > 1};
  for (const std::string& letter : option.get_snames()) help.names.push_back('-' + letter);
  for (const std::string& word : option.get_lnames()) help.names.push_back("--" + word);
  if (help.group != command_options) return help;
  // Each of these options begins its description with the commands that take it.
  const std::size_t colon = help.summary.find(": ");
  for (const std::string& name : CLI::detail::split(help.summary.substr(0, colon), ','))
    help.commands.push_back(name.substr(name.find_first_not_of(' ')));
  help.summary.erase(0, colon + 2);
  help.summary.front() = std::toupper(help.summary.front(), std::locale::classic());
  return help;
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  if (is_web_address(name)) throw UsageError("a command is needed, and a URL goes after --url: parley tools --url URL");
  const std::string hint = suggestion(name, known);
  throw UsageError("there is no command " + brief(name) + "." + (hint.empty() ? " See parley --help." : hint));
}

void check_options_fit(const CLI::App& app, const Command& command, bool in_shell) {
  const std::string name(command.name);
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0 || option->get_positional()) continue;
    const OptionHelp help = described(*option);
    const std::string flag = option->get_name();
    if (help.commands.empty() && !help.is_for(command))
      throw UsageError(std::string(name).append(" takes no ").append(flag));
    if (!help.is_for(command)) {
      const std::string& description = option->get_description();
      throw UsageError(option->get_name()
                           .append(" is for ")
                           .append(description, 0, description.find(':'))
                           .append(", not for ")
                           .append(name));
    }
    // A header or a variable may be a key, which was meant for one server.
    if (app.count("--all") != 0 && ((help.group == server_options && flag != "--config") || flag == "--record"))
      throw UsageError(flag + " is for one server, not for --all");
    if (in_shell && (flag == "--all" || (help.commands.empty() && flag != "--json" && flag != "--answer")))
      throw UsageError(flag + " cannot be given for one line of the shell");
  }
}

void check_fit(const Invocation& given, bool in_shell) {
  const Command& command = *given.command;
  const std::string name(command.name);
  if (in_shell && command.server != ServerUse::shared) throw UsageError(name + " does not run inside the shell");
  if (in_shell && !given.program.empty()) throw UsageError("the shell has its server already");
  if (in_shell && (given.arguments == "-" || given.arguments == "@-"))
    throw UsageError("the shell's stdin holds its commands, so --args cannot read it");
  const bool lacks_server = !in_shell && command.server != ServerUse::none && given.targets() == 0;
  if (lacks_server || !given.program.empty()) refuse_misplaced_server(given);
  if (given.operands.size() < command.least || given.operands.size() > command.most) {
    throw UsageError(
        name + " takes " + (command.most == 0 ? "no arguments" : std::string(command.operands)) +
        (lacks_server && given.operands.size() > command.most ? ". A server's command line goes after --" : ""));
  }
  if (given.targets() > 1) throw UsageError("give only one of -- PROGRAM, --url, --config and --replay");
  if (!given.ignored_arguments.empty() && given.replay.empty() && (name != "serve" || given.operands.empty()))
    throw UsageError("--ignore-argument needs a recording: --replay FILE or serve FILE");
  if (!given.server.empty() && given.config.empty()) throw UsageError("--server needs --config FILE");
  if (given.all && given.config.empty()) throw UsageError("--all needs --config FILE");
  if (given.json && given.save == "-") throw UsageError("--json and -o - would both write to stdout");
}

void refuse_unknown_options(const CLI::App& app, bool lacks_server) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options())
    if (!option->get_positional()) known.push_back(option->get_name());
  if (app.remaining().empty()) return;
  const std::string word = app.remaining().front();
  const std::string name = word.substr(0, word.find('='));  // The value may be a key meant for the server.
  std::string hint = suggestion(name, known);
  if (hint.empty() && lacks_server) hint = " A server's command line goes after --";
  throw UsageError("there is no option " + brief(name) + "." + hint);
}

std::string help_on(const std::string& name) {
  return name.empty() ? general_help() : command_help(command_named(name));
}

}  // namespace

int Invocation::targets() const {
  return static_cast<int>(
      std::ranges::count(std::array{program.empty() && url.empty(), config.empty(), replay.empty()}, false));
}

std::vector<OptionHelp> option_table() {
  Invocation unused;
  CLI::App app;
  add_options(app, unused);
  std::vector<OptionHelp> table;
  for (const CLI::Option* option : app.get_options()) table.push_back(described(*option));
  return table;
}

bool asks_for_json(std::span<const std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  return std::find(words.begin(), dashes, "--json") != dashes;
}

std::string report_named_in(std::span<const std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != dashes; ++word) {
    if (word->starts_with("--junit=")) return word->substr(word->find('=') + 1);
    if (*word == "--junit" && word + 1 != dashes && !word[1].starts_with('-')) return word[1];
  }
  return "";
}

Invocation parse_invocation(std::span<const std::string> words, const Invocation* shell) {
  Invocation given;
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) given.program.assign(dashes + 1, words.end());

  CLI::App app;
  add_options(app, given);
  app.allow_windows_style_options(false)->allow_extras();
  std::string name;
  const CLI::Option* help = app.add_flag("-h,--help");
  const CLI::Option* show_version = app.add_flag("--version");
  app.add_option("command", name);
  app.add_option("operands", given.operands);
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
  } catch (const CLI::Error& error) {
    throw UsageError(error.what());
  }
  if (*show_version) return {.help = "parley " + std::string(version)};
  if (name == "help") return {.help = help_on(given.operands.empty() ? "" : given.operands.front())};
  if (*help) return {.help = help_on(name)};
  refuse_unknown_options(app, shell == nullptr && given.targets() == 0);
  if (name.empty()) throw UsageError("a command is needed\n" + general_help());
  given.command = &command_named(name);
  if (shell != nullptr) given.json = given.json || shell->json;
  check_fit(given, shell != nullptr);
  check_options_fit(app, *given.command, shell != nullptr);
  for (std::string* output : {&given.save, &given.junit, &given.record})
    if (*output == "-") *output = "/dev/stdout";
  return given;
}

}  // namespace parley::cli
