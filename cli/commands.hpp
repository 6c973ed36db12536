#pragma once

#include <array>

#include "cli/invocation.hpp"
#include "cli/target.hpp"
#include "parley/snapshot.hpp"

namespace parley::cli {

/// The exit codes.
enum class Exit : std::uint8_t { success, failed, usage, capability, connection, timeout, server, authorization };
inline constexpr std::array exit_meanings{"Success",
                                          "The tool reported an error, a check or step failed, or a change is breaking",
                                          "Bad usage, arguments or file, or a request that the recording lacks",
                                          "Capability not declared",
                                          "Could not connect, no common revision, or connection lost",
                                          "Timeout",
                                          "The server answered with an error, or broke the protocol or its own schema",
                                          "Authorization failed"};

Exit exit_for(const Error& error);
/// The `Error` that is being handled, as `--json` shows it: without secrets.
Json current_error_json();
/// The message of such JSON, and on further lines the details that `what()` leaves out.
std::string error_report(const Json& error);
/// Shows the `Error` that is being handled: as JSON on stdout, or else on stderr.
void print_current_error(bool json);

/// How a command reaches a server.
enum class ServerUse : std::uint8_t {
  none,
  own,     ///< By connections that it sets up itself.
  shared,  ///< By `Target::connect()`, so it can be a line of `parley shell`.
};

/// One row of the command table.
struct Command {
  std::string_view name;
  std::string_view operands;
  std::size_t least;
  std::size_t most;
  std::string_view summary;
  Exit (*run)(const Invocation& given, Target& target);  ///< Null for `help`, which the parser answers.
  std::string_view example{};
  ServerUse server = ServerUse::own;
};
std::span<const Command> commands();

// listing.cpp
Exit info_command(const Invocation& given, Target& target);
Exit tools_command(const Invocation& given, Target& target);
Exit resources_command(const Invocation& given, Target& target);
Exit templates_command(const Invocation& given, Target& target);
Exit prompts_command(const Invocation& given, Target& target);
Exit require_command(const Invocation& given, Target& target);
// login.cpp
Exit login_command(const Invocation& given, Target& target);
Exit logout_command(const Invocation& given, Target& target);
// using.cpp
Exit call_command(const Invocation& given, Target& target);
Exit read_command(const Invocation& given, Target& target);
Exit prompt_command(const Invocation& given, Target& target);
Exit watch_command(const Invocation& given, Target& target);
// skills.cpp and events.cpp
Exit skills_command(const Invocation& given, Target& target);
Exit skill_command(const Invocation& given, Target& target);
Exit events_command(const Invocation& given, Target& target);
Exit listen_command(const Invocation& given, Target& target);
// contract.cpp
Exit snapshot_command(const Invocation& given, Target& target);
Exit diff_command(const Invocation& given, Target& target);
Exit check_command(const Invocation& given, Target& target);
/// The contract in a file, or on stdin for "-".
Snapshot load_contract(const std::string& path);
/// The server's contract, without its secrets.
Snapshot server_contract(Target& target);
// generate.cpp
Exit generate_command(const Invocation& given, Target& target);
// fuzz.cpp
Exit fuzz_command(const Invocation& given, Target& target);
// serve.cpp
Exit serve_command(const Invocation& given, Target& target);
// run.cpp
Exit run_command(const Invocation& given, Target& target);
// shell.cpp, completion.cpp and manual.cpp
Exit shell_command(const Invocation& given, Target& target);
Exit completion_command(const Invocation& given, Target& target);
Exit manual_command(const Invocation& given, Target& target);

/// Runs the command for each server of `--config`, and prints their outputs in the file's order.
Exit run_on_every_server(const Invocation& given);

}  // namespace parley::cli
