#pragma once

#include "cli/invocation.hpp"
#include "cli/target.hpp"
#include "parley/snapshot.hpp"

namespace parley::cli {

/// The exit codes.
enum class Exit : std::uint8_t { success, failed, usage, capability, connection, timeout, server, authorization };

Exit exit_for(const Error& error);
/// The `Error` that is being handled, as `--json` shows it: without secrets.
Json current_error_json();
/// The message of such JSON, and on further lines the details that `what()` leaves out.
std::string error_report(const Json& error);

/// One row of the command table.
struct Command {
  std::string_view name;
  std::string_view operands;
  std::size_t least;
  std::size_t most;
  std::string_view summary;
  Exit (*run)(const Invocation& given, Target& target);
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
// run.cpp
Exit run_command(const Invocation& given, Target& target);

}  // namespace parley::cli
