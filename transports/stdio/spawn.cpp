#include "parley/spawn.hpp"

#include "client/base/credentials.hpp"
#include "client/base/text.hpp"
#include "transports/stdio/environment.hpp"
#include "transports/stdio/stdio_transport.hpp"

namespace parley::internal {
namespace {

// The text may be a secret, so the message leaves it out.
void refuse_nul(std::string_view text, std::string_view what) {
  if (text.find('\0') != std::string_view::npos)
    throw UsageError(concat("cannot pass a NUL byte to a process, in ", what));
}

// The value may be a secret, so the message leaves it out.
void check_variable(const std::string& name, const std::string& value) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(concat("cannot set the environment variable ", in_quotes(name), ": ", why));
  };
  if (name.empty() || name.find('=') != std::string::npos) refuse("its name is empty or holds \"=\"");
  if ((name + value).find('\0') != std::string::npos) refuse("it holds a NUL byte");
}

/// Looks through the variables that were not in `seen` with the same value.
void add_secrets_of(const Environment& variables, const Environment& seen, const Secrets& secrets) {
  for (const auto& [name, value] : variables)
    if (const auto before = seen.find(name); before == seen.end() || before->second != value)
      secrets.add_setting(name, value);
}

Secrets secrets_of(const Command& command, const Environment& variables) {
  const Secrets secrets;
  add_secrets_of(variables, {}, secrets);
  for (const auto& [name, value] : command.options.env)
    if (looks_random(value)) secrets.add(value);
  std::string_view flag;
  for (const std::string_view argument : command.arguments) {
    const bool is_flag = argument.starts_with('-');
    const std::size_t equals = argument.find('=');
    const std::string_view value = argument.substr(equals + 1);
    secrets.add_setting(is_flag ? "" : flag, argument);
    if (equals != std::string_view::npos) secrets.add_setting(argument.substr(0, equals), value);
    if (looks_random(value)) secrets.add(value);
    flag = is_flag && equals == std::string_view::npos ? argument : "";
  }
  return secrets;
}

}  // namespace
}  // namespace parley::internal

parley::Endpoint parley::spawn(std::string program, std::vector<std::string> arguments, SpawnOptions options) {
  if (program.empty()) throw UsageError("the program to spawn has no name");
  internal::refuse_nul(program, "its name");
  internal::refuse_nul(options.cwd, "its folder");
  for (const std::string& argument : arguments) internal::refuse_nul(argument, "an argument");
  for (const auto& [name, value] : options.env) internal::check_variable(name, value);
  const auto command = std::make_shared<const internal::Command>(
      internal::Command{std::move(program), std::move(arguments), std::move(options)});
  const auto seen = std::make_shared<const internal::Environment>(internal::environment_for(command->options));
  const Secrets secrets = internal::secrets_of(*command, *seen);
  const auto open = [command, seen, secrets](std::shared_ptr<Receiver> receiver, const Limits& limits) {
    // The host may have set a variable since.
    internal::add_secrets_of(internal::environment_for(command->options), *seen, secrets);
    return internal::open_stdio(*command, std::move(receiver), limits, secrets);
  };
  return {.name = command->program, .open = open, .secrets = secrets};
}
