#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>

#include "cli/system.hpp"

extern char** environ;  // NOLINT(*-redundant-declaration): not every system declares it.

namespace parley::cli {
namespace {

std::atomic<int> caught_signal = 0;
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
  if (int none = 0; caught_signal.compare_exchange_strong(none, number)) wake(signal_pipe);
  errno = saved;
}

/// Shared with a thread that is never joined.
struct Interruption {
  std::mutex mutex;
  std::stop_source source;

  void stop_if_signalled() {
    std::unique_lock lock(mutex);
    if (caught_signal == 0) return;
    std::stop_source current = source;
    lock.unlock();
    current.request_stop();
  }
};

std::shared_ptr<Interruption> catch_signals() {
  auto state = std::make_shared<Interruption>();
  const auto ends = open_pipe();
  signal_pipe = ends[1];
  std::thread([state, from = ends[0]] {
    for (char byte = 0; read(from, &byte, 1) == 1 || errno == EINTR;) state->stop_if_signalled();
  }).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = on_signal;
    sigaction(number, &action, nullptr);
  }
  return state;
}

Interruption& interruption_state() {
  static const std::shared_ptr<Interruption> state = catch_signals();
  return *state;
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

std::stop_token interruption() {
  Interruption& state = interruption_state();
  const std::lock_guard lock(state.mutex);
  return state.source.get_token();
}

void forget_interruption() {
  Interruption& state = interruption_state();
  const std::lock_guard lock(state.mutex);
  state.source = {};
  caught_signal = 0;
}

std::vector<std::string> own_variables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

int interrupting_signal() { return caught_signal; }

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
