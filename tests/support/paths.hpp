#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "parley/paths.hpp"

namespace parley::test {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// A path that can stand for a string on Windows too.
struct TestPath : std::filesystem::path {
  explicit TestPath(std::filesystem::path whole) : std::filesystem::path(std::move(whole)) {}
  operator std::string() const { return path_to_utf8(*this); }
};

/// A path inside the checkout.
TestPath source_path(std::string_view relative);
/// A program of this build.
std::string program_path(std::string_view name);

/// Whether `PARLEY_TEST_DATA` is set. Tests that need it carry `doctest::skip(!has_test_data())`.
bool has_test_data();
/// A path inside the folder that it names.
TestPath data_path(std::string_view relative);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

/// A new folder, removed with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  TestPath operator/(std::string_view name) const { return TestPath(path_ / path_from_utf8(name)); }

 private:
  std::filesystem::path path_;
};

}  // namespace parley::test
