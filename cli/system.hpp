#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/interruption.hpp"

// What the command needs from the operating system.
namespace parley::cli {

enum class Stream : std::uint8_t { in, out, err };

/// Called first. A closed pipe or a limit on file size then fails a write instead of ending the process.
void prepare_streams();
bool is_terminal(Stream stream);
std::size_t terminal_width(Stream stream);
/// Whether a write failed with this `errno` because nothing reads the pipe any more.
bool means_closed_pipe(int error);

/// From now on, Ctrl-C and requests to end go to `note_signal`.
void catch_signals();

/// This process's environment, as NAME=VALUE.
std::vector<std::string> own_variables();

/// A line from stdin, without its end. Nothing at the end of input, or once `stop` is stopped.
/// `prompt` runs once the echo is off, so that a secret pasted at once does not show.
std::optional<std::string> read_line(const std::function<void()>& prompt, const std::stop_token& stop, bool echo);

}  // namespace parley::cli
