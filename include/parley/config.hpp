#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parley/dial.hpp"
#include "parley/json.hpp"
#include "parley/options.hpp"
#include "parley/spawn.hpp"

// The server lists of other MCP hosts, each read as that host would. Everything here is a plain value. Reading starts
// and contacts nothing, and callbacks run on the caller's thread before it returns.
namespace parley {

/// The application whose rules a file follows. `generic` suits Claude Desktop's files and those of unknown origin.
enum class ConfigHost : std::uint8_t { generic, claude_code, cline, codex, cursor, gemini, opencode, vscode, zed };

/// A value that the file leaves to a person, as `${input:id}` or a plugin's `${user_config.id}`.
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
  /// `${workspaceFolder}`, and where programs start. The default is the project that the file belongs to, or the
  /// working directory for a user-wide file or a plugin.
  std::string workspace_folder{};
  /// Looks up `${NAME}` and `${env:NAME}`. The default is the process's environment.
  std::function<std::optional<std::string>(const std::string& name)> environment{};
  /// Answers `${input:id}`, once for each id. With no answer, the input's default is used.
  std::function<std::optional<std::string>(const ConfigInput&)> input{};
  /// For each server with a URL and no `Authorization` header. A client id or scopes in its entry replace those here.
  std::optional<OAuthOptions> oauth{};
  /// The default is told from the file's path, or else from its keys.
  std::optional<ConfigHost> host{};
};

/// Which of a server's tools its config file lets be used.
struct ToolFilter {
  struct Rule {
    std::string pattern{};  ///< `*` matches any text, and `?` one character. Letter case counts only to allow.
    bool allow = false;
    std::string prefix{};  ///< What the host puts before a tool's name, such as "mcp__github__".

    friend bool operator==(const Rule&, const Rule&) = default;
  };

  std::optional<std::vector<std::string>> only{};  ///< If set, no other tool is allowed.
  std::vector<Rule> rules{};                       ///< The last that matches decides. With none, a tool is allowed.

  [[nodiscard]] bool allows(std::string_view tool) const;
  friend bool operator==(const ToolFilter&, const ToolFilter&) = default;
};

/// One server of a config file, with its variables expanded: a `command` or a `url`. It may hold secrets.
struct ServerConfig {
  std::string name{};
  bool disabled = false;  ///< By its entry, or by a list elsewhere in the settings. Nothing else was read from it.
  std::string error{};    ///< Why the entry cannot be used. Empty if it can.

  std::string command{};
  std::vector<std::string> arguments{};
  SpawnOptions spawn{};

  std::string url{};
  DialOptions dial{};
  std::uint16_t callback_port = 0;  ///< The port that its OAuth client is registered with. See `browser`.

  Json entry{};  ///< As the file has it, with the keys of other hosts.

  ToolFilter tools{};
  /// Passwords that were asked for, and credentials from variables and files. They join `Endpoint::secrets`.
  std::vector<std::string> secrets{};
  /// The redirect URI that its OAuth client is registered with. Empty if any will do.
  std::string redirect_uri{};
  /// Those of `ClientOptions` that the file sets.
  std::optional<Duration> timeout{};
  std::optional<Duration> idle_timeout{};
  std::optional<Duration> connect_timeout{};

  /// The way to reach it, with its tool filter. Throws `UsageError` if it is disabled or faulty. Needs
  /// `parley::parley`.
  [[nodiscard]] Endpoint endpoint() const;
  /// A `loopback_browser` that receives the browser at `redirect_uri`, if the file gives one. Throws `UsageError` if
  /// that does not lead to this machine. Needs `parley::parley`.
  [[nodiscard]] Browser browser(LoopbackOptions options = {}) const;
  /// These options with the file's timeouts in place of theirs.
  [[nodiscard]] ClientOptions with_timeouts(ClientOptions options = {}) const;

  /// Whether a connection made for one would serve for the other. It compares what a file can set, after expansion, so
  /// neither the spelling of `entry` nor an application's callbacks count.
  friend bool operator==(const ServerConfig& left, const ServerConfig& right);
};

/// The servers of a config file, in its order.
struct Config {
  std::vector<ServerConfig> servers{};

  /// A copy of the server of this name. Throws a `UsageError` that lists the names if there is none.
  [[nodiscard]] ServerConfig server(std::string_view name) const;
};

/// Reads the file at this UTF-8 path. Throws `UsageError` if it cannot be read, has a syntax error or a key given
/// twice, or is not a list of servers. A fault in one entry goes to that entry's `error`.
Config load_config(const std::string& path, const ConfigOptions& options = {});

/// The same for text, which is TOML if `host` is `codex` and otherwise JSON. Bad JSON is a `ParseError`.
Config parse_config(std::string_view text, const ConfigOptions& options = {});

}  // namespace parley
