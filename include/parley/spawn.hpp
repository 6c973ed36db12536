#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "parley/transport.hpp"

namespace parley {

/// How a server process is started and stopped.
struct SpawnOptions {
  /// Variables to add to the child's environment, or to replace in it.
  std::map<std::string, std::string> env{};
  /// Pass on the host's whole environment. Otherwise the child gets only PATH, HOME, and the user, locale, temp, proxy
  /// and CA variables.
  bool inherit_env = false;
  /// The child's working directory. Empty means the host's.
  std::string cwd{};
  /// How long the server gets to exit after its stdin closes. It then gets SIGTERM and, as long again later, SIGKILL.
  std::chrono::milliseconds grace{1900};
};

/// A server that runs as a child process and speaks over stdin and stdout. Nothing starts before `connect`. A program
/// with no slash in its name is looked up in the child's PATH. No shell is involved.
Endpoint spawn(std::string program, std::vector<std::string> arguments = {}, SpawnOptions options = {});

}  // namespace parley
