#include <array>
#include <cstdlib>

#include "tests/support/check.hpp"
#include "tests/support/process.hpp"
#include "transports/stdio/launch_windows.hpp"

namespace parley::test {
namespace {

/// Reads or writes one of the overlapped pipes, and waits. Returns the bytes that it moved.
DWORD move_bytes(auto operation, HANDLE pipe, auto* bytes, std::size_t size) {
  OVERLAPPED pending{};
  DWORD moved = 0;
  if (operation(pipe, bytes, static_cast<DWORD>(size), nullptr, &pending) || ::GetLastError() == ERROR_IO_PENDING)
    ::GetOverlappedResult(pipe, &pending, &moved, TRUE);
  return moved;
}

}  // namespace

struct Process::State : internal::Launched {};

Process::Process(Words words, bool terminal)
    : state_(std::make_unique<State>(
          internal::launch_process({words.front(), {words.begin() + 1, words.end()}, {.inherit_env = true}}))) {
  REQUIRE(!terminal);
}

Process::~Process() = default;

// Windows cannot wait for a pipe to have bytes.
bool Process::read_more() {
  for (int tries = 0; tries < 60'000; ++tries, ::Sleep(1)) {
    if (!state_->output && !state_->errors) return false;
    for (internal::OwnedHandle* pipe : {&state_->output, &state_->errors}) {
      DWORD waiting = 0;
      if (*pipe && !::PeekNamedPipe(pipe->get(), nullptr, 0, nullptr, &waiting, nullptr)) pipe->reset();
      if (waiting == 0) continue;
      std::array<char, 4096> piece{};
      (pipe == &state_->output ? ended_.out : ended_.err)
          .append(piece.data(), move_bytes(::ReadFile, pipe->get(), piece.data(), piece.size()));
      return true;
    }
  }
  throw std::runtime_error("it hangs after: " + ended_.out + ended_.err);
}

void Process::type(std::string_view text) const {
  CHECK(move_bytes(::WriteFile, state_->input.get(), text.data(), text.size()) == text.size());
}

Ended Process::finish() {
  state_->input.reset();
  while (read_more()) {
  }
  DWORD code = 0;
  ::WaitForSingleObject(state_->process.get(), INFINITE);
  ::GetExitCodeProcess(state_->process.get(), &code);
  ended_.code = static_cast<int>(code);
  return ended_;
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  ::_putenv_s(name, value.c_str());
}

ScopedVariable::~ScopedVariable() { ::_putenv_s(name_, ""); }

}  // namespace parley::test
