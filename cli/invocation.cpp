#include "cli/invocation.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/commands.hpp"
#include "cli/text.hpp"
#include "cli/values.hpp"

namespace parley::cli {
namespace {

const std::string command_options = "For some commands";

void add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* type,
                    const char* help) {
  app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_server_options(CLI::App& app, Invocation& given) {
  app.option_defaults()->group("Reaching the server");
  app.add_option("--url", given.url, "Dial this URL")->type_name("URL");
  app.add_option("--config", given.config, "Take the server from this mcp.json")->type_name("FILE");
  app.add_option("--server", given.server, "Its name there, if there are several")->type_name("NAME");
  app.add_option("--replay", given.replay, "Answer from a recording, with no server")->type_name("FILE");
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
  add_repeatable(app, "--declare", given.declare, "NAME", "Declare elicitation, sampling, roots or all, and decline");
  app.add_flag("--strict", given.strict, "Fail on anything that would be a warning");
  app.add_flag("--trace", given.trace, "Show every message on stderr");
  app.add_flag("--stderr", given.show_stderr, "Show the program's stderr");
  app.add_option("--record", given.record, "Record the session, without credentials")->type_name("FILE");
}

void add_command_options(CLI::App& app, Invocation& given) {
  app.option_defaults()->group(command_options);
  app.add_option("--args", given.arguments, "call, prompt: the arguments as an object")->type_name("JSON|@FILE|-");
  app.add_flag("--no-check", given.no_check, "call, run: check nothing against the tool's definition");
  app.add_option("-o,--save,--output", given.save,
                 "call, read, prompt, snapshot, generate, fuzz: write the content here")
      ->type_name("FILE");
  app.add_option("--junit", given.junit, "diff, check, run, fuzz: also write a JUnit report")->type_name("FILE");
  app.add_flag("--exact", given.exact, "diff: fail on any change");
  add_repeatable(app, "--call", given.calls, "TOOL[=JSON]", "check: also call this tool");
  app.add_option("--namespace", given.namespace_name, "generate: the header's namespace")->type_name("NAME");
  add_repeatable(app, "--only", given.only, "GLOB", "generate: only the tools, prompts and templates that match");
  app.add_option("--count", given.count, "watch: stop after this many updates")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--repeat", given.repeat, "run: make it a load test of this many runs")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--concurrency", given.concurrency, "run: with this many runs at once")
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

std::string help_text(const CLI::App& app) {
  constexpr std::size_t first_column = 32;
  const auto line = [&](std::string name, const std::string& summary) {
    name.resize(std::max(name.size() + 2, first_column), ' ');
    return "  " + name + summary + '\n';
  };
  std::string text =
      "usage: parley COMMAND [ARGS] [OPTIONS] (-- PROGRAM [ARG...] | --url URL | --config FILE)\n\nCommands:\n";
  for (const Command& command : commands())
    text += line(std::string(command.name) + ' ' + std::string(command.operands), std::string(command.summary));
  std::string group;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional() || option->get_description().empty()) continue;
    if (std::exchange(group, option->get_group()) != option->get_group()) text += '\n' + group + ":\n";
    const std::string letter = option->get_snames().empty() ? "" : '-' + option->get_snames().front() + ", ";
    text += line(letter + option->get_name() + ' ' + option->get_type_name(), option->get_description());
  }
  return text + "\nExample:\n  parley call get-sum a=1 b=2 -- npx -y @modelcontextprotocol/server-everything\n";
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  throw UsageError("there is no command " + brief(name) + "." + suggestion(name, known) + " See parley --help.");
}

void check_fit(const CLI::App& app, const Invocation& given) {
  const Command& command = *given.command;
  const std::string name(command.name);
  if (given.operands.size() < command.least || given.operands.size() > command.most)
    throw UsageError(name + " takes " + (command.most == 0 ? "no arguments" : std::string(command.operands)) +
                     (given.targets() == 0 ? ". A server's command line goes after --" : ""));
  // Each of these options begins its description with the commands that take it.
  for (const CLI::Option* option : app.get_options()) {
    const std::string takers = option->get_description().substr(0, option->get_description().find(':'));
    if (option->count() != 0 && option->get_group() == command_options &&
        (", " + takers + ",").find(", " + name + ",") == std::string::npos)
      throw UsageError(option->get_name().append(" is for ").append(takers).append(", not for ").append(name));
  }
  if (given.targets() > 1) throw UsageError("give only one of -- PROGRAM, --url, --config and --replay");
  if (!given.server.empty() && given.config.empty()) throw UsageError("--server needs --config FILE");
}

void refuse_unknown_options(const CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  if (app.remaining().empty()) return;
  const std::string word = app.remaining().front();
  const std::string name = word.substr(0, word.find('='));  // The value may be a key meant for the server.
  throw UsageError("there is no option " + brief(name) + "." + suggestion(name, known) +
                   " A server's command line goes after --");
}

}  // namespace

int Invocation::targets() const {
  return static_cast<int>(
      std::ranges::count(std::array{program.empty(), url.empty(), config.empty(), replay.empty()}, false));
}

Invocation parse_invocation(std::span<const std::string> words) {
  Invocation given;
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) given.program.assign(dashes + 1, words.end());

  CLI::App app;
  app.set_help_flag();
  app.allow_windows_style_options(false)->allow_extras();
  std::string name;
  const CLI::Option* help = app.add_flag("-h,--help");
  const CLI::Option* show_version = app.add_flag("--version");
  app.add_option("command", name);
  app.add_option("operands", given.operands);
  add_server_options(app, given);
  add_session_options(app, given);
  add_command_options(app, given);
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
  } catch (const CLI::Error& error) {
    throw UsageError(error.what());
  }
  if (*show_version) return {.help = "parley " + std::string(version)};
  if (*help || name == "help") return {.help = help_text(app)};
  refuse_unknown_options(app);
  if (name.empty()) throw UsageError("a command is needed\n" + help_text(app));
  given.command = &command_named(name);
  check_fit(app, given);
  return given;
}

}  // namespace parley::cli
