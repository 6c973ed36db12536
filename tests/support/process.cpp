#include "tests/support/process.hpp"

#include "tests/support/check.hpp"

namespace parley::test {

std::string Process::await(std::string_view text) {
  while (ended_.out.find(text, awaited_) == std::string::npos && !contains(ended_.err, text))
    if (!read_more())
      throw std::runtime_error("it never wrote " + std::string(text) + ", only: " + ended_.out + ended_.err);
  if (const std::size_t at = ended_.out.find(text, awaited_); at != std::string::npos) awaited_ = at + text.size();
  return ended_.out;
}

}  // namespace parley::test
