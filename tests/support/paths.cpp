#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace parley::test {

namespace fs = std::filesystem;

TestPath source_path(std::string_view relative) { return TestPath(fs::path(PARLEY_SOURCE_DIR) / relative); }

std::string program_path(std::string_view name) { return (fs::path(PARLEY_BIN_DIR) / name).string(); }

bool has_test_data() { return std::getenv("PARLEY_TEST_DATA") != nullptr; }

TestPath data_path(std::string_view relative) { return TestPath(fs::path(std::getenv("PARLEY_TEST_DATA")) / relative); }

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

void write_file(const fs::path& path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content)) throw std::runtime_error("cannot write " + path.string());
}

TempFolder::TempFolder() {
  do {
    path_ = fs::temp_directory_path() / ("parley-test-" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace parley::test
