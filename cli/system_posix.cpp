#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "cli/system.hpp"

extern char** environ;  // NOLINT(*-redundant-declaration): not every system declares it.

namespace parley::cli {
namespace {

std::atomic<int> signal_pipe = -1;

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

void wake(int descriptor) { [[maybe_unused]] const auto written = write(descriptor, "", 1); }

void on_signal(int number) {
  const int saved = errno;
  if (note_signal(number)) wake(signal_pipe);
  errno = saved;
}

std::optional<std::string> read_until_woken(int woken) {
  std::string line;
  for (char byte = 0;;) {
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {woken, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) continue;
    if (watched[1].revents != 0) return std::nullopt;
    // A file's last line may lack its end.
    if (read(STDIN_FILENO, &byte, 1) != 1)
      return line.empty() || is_terminal(Stream::in) ? std::nullopt : std::optional(line);
    if (byte == '\n') return line;
    line += byte;
  }
}

}  // namespace

void prepare_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) == 1; }

std::size_t terminal_width(Stream stream) {
  winsize size{};
  return ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

bool means_closed_pipe(int error) { return error == EPIPE; }

void catch_signals() {
  const auto ends = open_pipe();
  signal_pipe = ends[1];
  std::thread([from = ends[0]] {
    for (char byte = 0; read(from, &byte, 1) == 1 || errno == EINTR;) stop_for_noted_signal();
  }).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = on_signal;
    sigaction(number, &action, nullptr);
  }
}

std::vector<std::string> own_variables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

std::optional<std::string> read_line(const std::function<void()>& prompt, const std::stop_token& stop, bool echo) {
  termios usual{};
  const bool hidden = !echo && tcgetattr(STDIN_FILENO, &usual) == 0;
  termios silent = usual;
  silent.c_lflag = (silent.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
  const auto ends = open_pipe();
  std::optional<std::string> line;
  {
    const auto give_up = [&] { wake(ends[1]); };
    const std::stop_callback on_stop(stop, give_up);
    const std::stop_callback on_interrupt(interruption(), give_up);
    if (hidden) tcsetattr(STDIN_FILENO, TCSANOW, &silent);
    prompt();
    line = read_until_woken(ends[0]);
  }
  // Half an answer must not become the start of the next, or of a shell command.
  if (!line) tcflush(STDIN_FILENO, TCIFLUSH);
  if (hidden) tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  for (const int end : ends) close(end);
  return line;
}

}  // namespace parley::cli
