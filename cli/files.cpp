#include "cli/files.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

namespace parley::cli {

std::string read_input(const std::string& path) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& input = path == "-" ? std::cin : file;
  // Looking ahead is what fails for a folder.
  if (input.peek(); input.fail()) throw UsageError("cannot read " + path + ": " + std::strerror(errno));
  return {std::istreambuf_iterator<char>(input), {}};
}

void write_output(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file) throw UsageError("cannot write " + path + ": " + std::strerror(errno));
}

}  // namespace parley::cli
