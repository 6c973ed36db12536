// The manifest makes UTF-8 this program's code page, so its arguments and variables need no converting.
#include <windows.h>
// These need windows.h first.
#include <fcntl.h>
#include <io.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <future>

#include "cli/system.hpp"
#include "parley/paths.hpp"

// A pattern such as `--only get_*` is for Parley, so the C runtime must not replace it with the names of files.
int _dowildcard = 0;  // NOLINT(*-reserved-identifier)

namespace parley::cli {
namespace {

HANDLE handle_of(Stream stream) {
  constexpr std::array<DWORD, 3> names{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return ::GetStdHandle(names[static_cast<std::size_t>(stream)]);
}

/// Changes a console's mode for as long as it lasts. It does nothing to a file or a pipe.
class ConsoleMode {
 public:
  ConsoleMode(Stream stream, DWORD added, DWORD removed) : console_(handle_of(stream)) {
    if (::GetConsoleMode(console_, &usual_)) ::SetConsoleMode(console_, (usual_ | added) & ~removed);
  }
  ConsoleMode(const ConsoleMode&) = delete;
  ConsoleMode& operator=(const ConsoleMode&) = delete;
  ~ConsoleMode() { ::SetConsoleMode(console_, usual_); }

 private:
  HANDLE console_;
  DWORD usual_ = 0;
};

BOOL WINAPI on_console_event(DWORD event) {
  if (note_signal(event == CTRL_C_EVENT ? SIGINT : SIGTERM)) stop_for_noted_signal();
  // When the window closes, the process ends as this returns. Its servers need the few seconds that Windows allows.
  if (event == CTRL_CLOSE_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

std::optional<std::string> read_console_line(HANDLE console) {
  constexpr wchar_t end_of_input = 0x1A;  // Ctrl-Z.
  std::wstring line;
  while (!line.ends_with(L'\n')) {
    std::array<wchar_t, 256> piece{};
    DWORD size = 0;
    if (!::ReadConsoleW(console, piece.data(), piece.size(), &size, nullptr)) return std::nullopt;
    if (size == 0) {
      // Ctrl-C ends the read a moment before it is reported on another thread.
      for (int tries = 0; tries < 100 && interrupting_signal() == 0; ++tries) ::Sleep(10);
      return std::nullopt;
    }
    line.append(piece.data(), size);
  }
  if (line.starts_with(end_of_input)) return std::nullopt;
  return path_to_utf8(line.erase(line.find_last_not_of(L"\r\n") + 1));
}

std::optional<std::string> read_file_line(HANDLE file) {
  std::string line;
  for (char byte = 0;; line += byte) {
    DWORD size = 0;
    // A file's last line may lack its end.
    if (!::ReadFile(file, &byte, 1, &size, nullptr) || size == 0)
      return line.empty() ? std::nullopt : std::optional(line);
    if (byte == '\n') return line;
  }
}

}  // namespace

// The console outlives the process, so it is put back at exit.
void prepare_streams() {
  for (const int stream : {0, 1, 2}) ::_setmode(stream, _O_BINARY);
  static const ConsoleMode out(Stream::out, ENABLE_VIRTUAL_TERMINAL_PROCESSING, 0);
  static const ConsoleMode err(Stream::err, ENABLE_VIRTUAL_TERMINAL_PROCESSING, 0);
  static const UINT usual_code_page = ::GetConsoleOutputCP();
  if (::SetConsoleOutputCP(CP_UTF8)) std::atexit([] { ::SetConsoleOutputCP(usual_code_page); });
}

// `_isatty` would take NUL for one.
bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != FALSE;
}

std::size_t terminal_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!::GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return 80;
  return static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// The C runtime has no `errno` of its own for a pipe that is closing.
bool means_closed_pipe(int error) {
  return (error == EPIPE || error == EINVAL) && ::GetFileType(handle_of(Stream::out)) == FILE_TYPE_PIPE;
}

void catch_signals() { ::SetConsoleCtrlHandler(on_console_event, TRUE); }

std::vector<std::string> own_variables() {
  std::vector<std::string> variables;
  for (char** entry = _environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

// Windows cannot wait for both input and a token, so another thread reads, and this one cancels its read.
std::optional<std::string> read_line(const std::function<void()>& prompt, const std::stop_token& stop, bool echo) {
  constexpr std::chrono::milliseconds too_short_to_notice{20};
  const HANDLE input = handle_of(Stream::in);
  const bool terminal = is_terminal(Stream::in);
  const std::stop_token interrupted = interruption();
  const auto given_up = [&] { return stop.stop_requested() || interrupted.stop_requested(); };
  const ConsoleMode mode(Stream::in, 0, echo ? 0 : ENABLE_ECHO_INPUT);
  prompt();
  auto reading = std::async(std::launch::async, terminal ? read_console_line : read_file_line, input);
  while (reading.wait_for(too_short_to_notice) != std::future_status::ready)
    if (given_up()) ::CancelIoEx(input, nullptr);
  if (terminal && !echo) std::fputs("\n", stderr);
  if (!given_up()) return reading.get();
  // Half an answer must not become the start of the next, or of a shell command.
  ::FlushConsoleInputBuffer(input);
  return std::nullopt;
}

}  // namespace parley::cli
