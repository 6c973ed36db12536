#pragma once

#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace parley::test {

/// `parley` with these words, then `--` and the test server with those.
Words parley_with(Words words, const Words& server = {});
/// Runs `parley` with just these words.
Ended run_parley(Words words, std::string_view input = {});
/// Runs it against the test server.
inline Ended run_against_server(Words words, const Words& server = {}) {
  return Process(parley_with(std::move(words), server)).finish();
}

/// While it lasts, the command keeps its tokens in a new folder, and logs in without a person.
struct FreshUser {
  TempFolder folder;
  ScopedVariable state{"XDG_STATE_HOME", folder.path().string()};
  ScopedVariable browser{"BROWSER", program_path("cli-test-browser")};
};

}  // namespace parley::test
