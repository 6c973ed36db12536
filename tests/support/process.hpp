#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace parley::test {

using Words = std::vector<std::string>;

/// How a program ended, and what it wrote. On a terminal all of that is in `out`.
struct Ended {
  int code = 0;
  std::string out{};
  std::string err{};
};

/// A program on pipes, or on a terminal of 80 columns. It is killed if it outlives this object. Windows has neither
/// the terminal nor signals.
class Process {
 public:
  explicit Process(Words words, bool terminal = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Waits until it has written this, after what was last waited for. Returns all of its stdout so far.
  std::string await(std::string_view text);
  void type(std::string_view text) const;
  void signal(int number) const;
  /// Ends its input, and waits for it.
  Ended finish();
  bool succeeds() { return finish().code == 0; }

 private:
  struct State;
  /// False once its outputs have ended.
  bool read_more();

  std::unique_ptr<State> state_;
  Ended ended_;
  std::size_t awaited_ = 0;
};

/// Sets an environment variable for as long as it lasts, for this process and those that it starts.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
};

}  // namespace parley::test
