#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tests/support/check.hpp"
#include "tests/support/process.hpp"

namespace parley::test {

struct Process::State {
  int id = 0;
  int input = -1;
  std::vector<int> outputs;
};

Process::Process(Words words, bool terminal) : state_(std::make_unique<State>()) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<std::array<int, 2>, 3> pipes{};
  for (auto& ends : pipes) REQUIRE((terminal || pipe2(ends.data(), O_CLOEXEC) == 0));
  const winsize size{24, 80, 0, 0};
  state_->id = terminal ? forkpty(&state_->input, nullptr, nullptr, &size) : fork();
  if (state_->id == 0) {
    if (!terminal) {
      dup2(pipes[0][0], 0);
      dup2(pipes[1][1], 1);
      dup2(pipes[2][1], 2);
    }
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  REQUIRE(state_->id > 0);
  if (!terminal) {
    for (const int end : {pipes[0][0], pipes[1][1], pipes[2][1]}) close(end);
    state_->input = pipes[0][1];
  }
  state_->outputs = terminal ? std::vector{dup(state_->input), -1} : std::vector{pipes[1][0], pipes[2][0]};
}

Process::~Process() {
  if (state_->id != 0) {
    kill(state_->id, SIGKILL);
    waitpid(state_->id, nullptr, 0);
  }
  for (const int descriptor : {state_->input, state_->outputs[0], state_->outputs[1]})
    if (descriptor >= 0) close(descriptor);
}

bool Process::read_more() {
  if (state_->outputs[0] < 0 && state_->outputs[1] < 0) return false;
  std::array<pollfd, 2> watched{{{state_->outputs[0], POLLIN, 0}, {state_->outputs[1], POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), 60'000) == 0)
    throw std::runtime_error("it hangs after: " + ended_.out + ended_.err);
  for (std::size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].revents == 0) continue;
    std::array<char, 4096> piece{};
    const auto size = read(state_->outputs[index], piece.data(), piece.size());
    if (size > 0) (index == 0 ? ended_.out : ended_.err).append(piece.data(), static_cast<std::size_t>(size));
    if (size <= 0) close(std::exchange(state_->outputs[index], -1));
  }
  return true;
}

void Process::type(std::string_view text) const {
  CHECK(write(state_->input, text.data(), text.size()) == std::ssize(text));
}

void Process::signal(int number) const { kill(state_->id, number); }

Ended Process::finish() {
  close(std::exchange(state_->input, -1));
  while (read_more()) {
  }
  int status = 0;
  waitpid(std::exchange(state_->id, 0), &status, 0);
  ended_.code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return ended_;
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() { unsetenv(name_); }

}  // namespace parley::test
