#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parley/logging.hpp"

namespace parley::cli {

struct Command;

/// The command line, checked for form.
struct Invocation {
  const Command* command = nullptr;  ///< Null when `help` is all that was asked for.
  std::string help{};
  std::vector<std::string> operands{};

  std::vector<std::string> program{};
  std::string url{};
  std::string config{};
  std::string server{};
  bool all = false;
  std::string replay{};
  std::vector<std::string> ignored_arguments{};
  std::vector<std::string> env{};
  bool inherit_env = false;
  std::string cwd{};
  std::vector<std::string> headers{};

  std::optional<Duration> timeout{};
  std::optional<Revision> revision{};
  std::vector<std::string> assume{};
  std::vector<std::string> declare{};
  bool strict = false;
  bool json = false;
  bool trace = false;
  bool show_stderr = false;
  std::string record{};
  std::optional<LogLevel> log{};
  std::vector<std::string> answers{};
  std::vector<std::string> roots{};

  std::string arguments{};
  bool no_check = false;
  std::string save{};
  std::string junit{};
  bool exact = false;
  std::string format{};
  std::vector<std::string> accept{};
  std::string accept_file{};
  std::vector<std::string> calls{};
  std::string namespace_name{};
  std::vector<std::string> only{};
  std::optional<std::size_t> max_items{};
  std::size_t count = 0;
  std::string client_id{};
  std::string issuer{};
  std::string trusted_issuer{};
  std::vector<std::string> scopes{};
  std::uint16_t callback_port = 0;
  std::optional<std::size_t> repeat{};
  std::optional<std::size_t> concurrency{};
  std::vector<std::string> thresholds{};
  std::optional<std::uint64_t> seed{};
  std::optional<Duration> time_limit{};
  std::string redirect_uri{};
  std::string cursor_file{};

  /// How many ways of reaching a server were given. A program with a URL is one.
  [[nodiscard]] int targets() const;
};

/// Reads the words after the program's name, or those of a line of this `shell`. Throws `UsageError`.
Invocation parse_invocation(std::span<const std::string> words, const Invocation* shell = nullptr);

// What can be told from words that may not parse, so that their mistake is reported where it was asked for.
bool asks_for_json(std::span<const std::string> words);
/// The file of `--junit`, or an empty string.
std::string report_named_in(std::span<const std::string> words);

}  // namespace parley::cli
