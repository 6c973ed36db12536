#include "parley/spawn.hpp"

#include "client/base/text.hpp"
#include "transports/stdio/stdio_transport.hpp"

namespace parley::internal {
namespace {

void refuse_nul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw UsageError(concat("cannot pass a NUL byte to a process: ", in_quotes(text)));
}

// The value may be a secret, so the message leaves it out.
void check_variable(const std::string& name, const std::string& value) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(concat("cannot set the environment variable ", in_quotes(name), ": ", why));
  };
  if (name.empty() || name.find('=') != std::string::npos) refuse("its name is empty or holds \"=\"");
  if ((name + value).find('\0') != std::string::npos) refuse("it holds a NUL byte");
}

}  // namespace
}  // namespace parley::internal

parley::Endpoint parley::spawn(std::string program, std::vector<std::string> arguments, SpawnOptions options) {
  if (program.empty()) throw UsageError("the program to spawn has no name");
  internal::refuse_nul(program);
  internal::refuse_nul(options.cwd);
  for (const std::string& argument : arguments) internal::refuse_nul(argument);
  for (const auto& [name, value] : options.env) internal::check_variable(name, value);
  const internal::Command command{std::move(program), std::move(arguments), std::move(options)};
  return {command.program, [command](std::shared_ptr<Receiver> receiver, const Limits& limits) {
            return internal::open_stdio(command, std::move(receiver), limits);
          }};
}
