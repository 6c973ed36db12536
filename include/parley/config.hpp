#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/dial.hpp"
#include "parley/json.hpp"
#include "parley/spawn.hpp"

// The server lists of Claude Desktop, Claude Code, VS Code and Cursor. Everything here is a plain value. Reading starts
// and contacts nothing, and callbacks run on the caller's thread before it returns.
namespace parley {

/// A value that the file leaves to a person, as `${input:id}`.
struct ConfigInput {
  std::string id{};
  std::string description{};
  bool password = false;  ///< Do not show what is typed.
  std::optional<std::string> default_value{};
  std::vector<std::string> choices{};
};

/// How a config file is read.
struct ConfigOptions {
  /// Read only the servers of these names, so that the others' inputs are not asked for. Empty means all.
  std::vector<std::string> only{};
  /// `${workspaceFolder}`, and where programs start. For a file in `.vscode` or `.cursor`, or one called `.mcp.json`,
  /// the default is its project. For others the variable is the file's folder, and programs start where the host is.
  std::string workspace_folder{};
  /// Looks up `${NAME}` and `${env:NAME}`. The default is the process's environment.
  std::function<std::optional<std::string>(const std::string& name)> environment{};
  /// Answers `${input:id}`, once for each id. With no answer, the input's default is used.
  std::function<std::optional<std::string>(const ConfigInput&)> input{};
  /// For each server with a URL and no `Authorization` header. A client id or scopes in its entry replace those here.
  std::optional<OAuthOptions> oauth{};
};

/// One server of a config file, with its variables expanded: a `command` or a `url`. It may hold secrets.
struct ServerConfig {
  std::string name{};
  bool disabled = false;  ///< Nothing else was read from it.
  std::string error{};    ///< Why the entry cannot be used. Empty if it can.

  std::string command{};
  std::vector<std::string> arguments{};
  SpawnOptions spawn{};

  std::string url{};
  DialOptions dial{};
  std::uint16_t callback_port = 0;  ///< The port that its OAuth client is registered with, for `loopback_browser`.

  Json entry{};  ///< As the file has it, with the keys of other hosts.

  /// The way to reach it. Throws `UsageError` if it is disabled or faulty. Needs `parley::parley`.
  [[nodiscard]] Endpoint endpoint() const;
};

/// The servers of a config file, in its order.
struct Config {
  std::vector<ServerConfig> servers{};

  /// A copy of the server of this name. Throws a `UsageError` that lists the names if there is none.
  [[nodiscard]] ServerConfig server(std::string_view name) const;
};

/// Reads the file at this UTF-8 path. Throws `UsageError` if it cannot be read, is not JSON (comments and trailing
/// commas are fine), or is not a list of servers. A fault in one entry goes to that entry's `error`.
Config load_config(const std::string& path, const ConfigOptions& options = {});

/// The same for text. A syntax error is a `ParseError`.
Config parse_config(std::string_view text, const ConfigOptions& options = {});

}  // namespace parley
