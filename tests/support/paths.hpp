#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace parley::test {

/// A path inside the checkout.
std::filesystem::path source_path(std::string_view relative);
/// A program of this build.
std::string program_path(std::string_view name);

/// Whether `PARLEY_TEST_DATA` is set. Tests that need it carry `doctest::skip(!has_test_data())`.
bool has_test_data();
/// A path inside the folder that it names.
std::filesystem::path data_path(std::string_view relative);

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
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace parley::test
