#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <csignal>
#include <iostream>

#include "cli/system.hpp"

namespace parley::cli {
namespace {

HANDLE handle_of(Stream stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(static_cast<int>(stream))); }

std::stop_source& interrupt_source() {
  static std::stop_source source;
  return source;
}

BOOL WINAPI on_control(DWORD /*event*/) {
  interrupt_source().request_stop();
  return TRUE;
}

}  // namespace

void prepare_streams() {
  SetConsoleOutputCP(CP_UTF8);
  SetConsoleCP(CP_UTF8);
  _setmode(static_cast<int>(Stream::out), _O_BINARY);
  for (const Stream stream : {Stream::out, Stream::err})
    if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0)
      SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::size_t terminal_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO info{};
  if (GetConsoleScreenBufferInfo(handle_of(stream), &info) == 0) return 80;
  return static_cast<std::size_t>(info.srWindow.Right - info.srWindow.Left + 1);
}

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  for (char** entry = _environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::stop_token interruption() {
  [[maybe_unused]] static const BOOL installed = SetConsoleCtrlHandler(on_control, TRUE);
  return interrupt_source().get_token();
}

int interrupting_signal() { return interrupt_source().stop_requested() ? SIGINT : 0; }

std::optional<std::string> read_line(const std::stop_token& stop, bool echo) {
  HANDLE input = handle_of(Stream::in);
  const std::stop_callback on_stop(stop, [&] { CancelIoEx(input, nullptr); });
  DWORD usual = 0;
  GetConsoleMode(input, &usual);
  if (!echo) SetConsoleMode(input, usual & ~static_cast<DWORD>(ENABLE_ECHO_INPUT));
  std::string line;
  const bool answered = !stop.stop_requested() && std::getline(std::cin, line);
  SetConsoleMode(input, usual);
  std::cin.clear();
  return answered ? std::optional(line) : std::nullopt;
}

}  // namespace parley::cli
