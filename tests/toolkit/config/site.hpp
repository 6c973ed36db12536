#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "parley/config.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {

using Words = std::vector<std::string>;

/// A home folder with a project in it, which is the working directory while this object lasts.
class Site {
 public:
  Site() {
    std::filesystem::create_directories(project);
    std::filesystem::current_path(project);
    options.environment = [home_path = home.string()](const std::string& name) {
      const Json values = {
          {"HOME", home_path}, {"TOKEN", "t0ken-value"}, {"AUTH", "the host's"}, {"REGION", "eu-west"}};
      return from_json<std::optional<std::string>>(values[name]);
    };
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { std::filesystem::current_path(previous_); }

  /// Writes a file at a path below the home folder, and returns its full path.
  std::string write(std::string_view path, std::string_view text) const {  // NOLINT(*-use-nodiscard)
    std::filesystem::create_directories((home / path).parent_path());
    write_file(home / path, text);
    return (home / path).string();
  }
  /// Writes a file, and reads its server "it".
  [[nodiscard]] ServerConfig read(std::string_view path, std::string_view text) const {
    return load_config(write(path, text), options).server("it");
  }

 private:
  TempFolder folder_;
  std::filesystem::path previous_ = std::filesystem::current_path();

 public:
  std::filesystem::path home = std::filesystem::canonical(folder_.path());
  std::filesystem::path project = home / "project";
  ConfigOptions options;
};

/// A file with one server, "it". Both are members of an object, such as `"a": 1, "b": 2`.
inline std::string file_with(const std::string& entry, const std::string& root = R"("other": 1)",
                             const std::string& list = "mcpServers") {
  return "{" + root + ", \"" + list + R"(": {"it": {)" + entry + "}}}";
}

}  // namespace parley::test
