#pragma once

#include <string>
#include <vector>

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {

using Words = std::vector<std::string>;

/// How a program ended, and what it wrote. On a terminal all of that is in `out`.
struct Ended {
  int code = 0;
  std::string out{};
  std::string err{};
};

/// A program on pipes, or on a terminal of 80 columns. It is killed if it outlives this object.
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
  Ended finish();

 private:
  bool read_more();

  int id_ = 0;
  int in_ = -1;
  std::vector<int> outputs_;
  Ended ended_;
  std::size_t awaited_ = 0;
};

/// `parley` with these words, then `--` and the test server with those.
Words parley_with(Words words, const Words& server = {});
/// Runs `parley` with just these words.
Ended run_parley(Words words, std::string_view input = {});
/// Runs it against the test server.
inline Ended run_against_server(Words words, const Words& server = {}) {
  return Process(parley_with(std::move(words), server)).finish();
}

}  // namespace parley::test
