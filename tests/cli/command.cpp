#include "tests/cli/command.hpp"

namespace parley::test {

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
