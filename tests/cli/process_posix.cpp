#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tests/cli/process.hpp"

namespace parley::test {

Process::Process(Words words, bool terminal) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<std::array<int, 2>, 3> pipes{};
  for (auto& ends : pipes) REQUIRE((terminal || pipe2(ends.data(), O_CLOEXEC) == 0));
  const winsize size{24, 80, 0, 0};
  id_ = terminal ? forkpty(&in_, nullptr, nullptr, &size) : fork();
  if (id_ == 0) {
    if (!terminal) {
      dup2(pipes[0][0], 0);
      dup2(pipes[1][1], 1);
      dup2(pipes[2][1], 2);
    }
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  REQUIRE(id_ > 0);
  if (!terminal) {
    for (const int end : {pipes[0][0], pipes[1][1], pipes[2][1]}) close(end);
    in_ = pipes[0][1];
  }
  outputs_ = terminal ? std::vector{dup(in_), -1} : std::vector{pipes[1][0], pipes[2][0]};
}

Process::~Process() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  for (const int descriptor : {in_, outputs_[0], outputs_[1]})
    if (descriptor >= 0) close(descriptor);
}

bool Process::read_more() {
  if (outputs_[0] < 0 && outputs_[1] < 0) return false;
  std::array<pollfd, 2> watched{{{outputs_[0], POLLIN, 0}, {outputs_[1], POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), 60'000) == 0)
    throw std::runtime_error("it hangs after: " + ended_.out + ended_.err);
  for (std::size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].revents == 0) continue;
    std::array<char, 4096> piece{};
    const auto size = read(outputs_[index], piece.data(), piece.size());
    if (size > 0) (index == 0 ? ended_.out : ended_.err).append(piece.data(), static_cast<std::size_t>(size));
    if (size <= 0) close(std::exchange(outputs_[index], -1));
  }
  return true;
}

std::string Process::await(std::string_view text) {
  while (ended_.out.find(text, awaited_) == std::string::npos && !contains(ended_.err, text))
    if (!read_more())
      throw std::runtime_error("it never wrote " + std::string(text) + ", only: " + ended_.out + ended_.err);
  if (const std::size_t at = ended_.out.find(text, awaited_); at != std::string::npos) awaited_ = at + text.size();
  return ended_.out;
}

void Process::type(std::string_view text) const { CHECK(write(in_, text.data(), text.size()) == std::ssize(text)); }

void Process::signal(int number) const { kill(id_, number); }

Ended Process::finish() {
  close(std::exchange(in_, -1));
  while (read_more()) {
  }
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  ended_.code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return ended_;
}

Words parley_with(Words words, const Words& server) {
  words.insert(words.begin(), program_path("parley"));
  words.insert(words.end(), {"--", program_path("cli-test-server")});
  words.insert(words.end(), server.begin(), server.end());
  return words;
}

Ended run_parley(Words words, std::string_view input) {
  words.insert(words.begin(), program_path("parley"));
  Process process(words);
  if (!input.empty()) process.type(input);
  return process.finish();
}

}  // namespace parley::test
