#include "cli/files.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

#include "cli/commands.hpp"
#include "parley/files.hpp"
#include "parley/paths.hpp"

namespace parley::cli {
namespace {

/// A file, and how the command line named it.
struct NamedFile {
  std::string role;
  std::string path;
};

std::vector<NamedFile> inputs_of(const Invocation& given) {
  std::vector<NamedFile> inputs{
      {"--config", given.config}, {"--replay", given.replay}, {"--accept-file", given.accept_file}};
  if (given.arguments.starts_with('@')) inputs.push_back({"--args", given.arguments.substr(1)});
  if (given.command->run == diff_command || given.command->run == generate_command ||
      given.command->run == serve_command || given.command->run == run_command)
    for (const std::string& path : given.operands) inputs.push_back({std::string(given.command->name), path});
  return inputs;
}

bool same_file(const std::string& one, const std::string& other) {
  std::error_code unreadable;  // Whoever opens the file reports that.
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path_from_utf8(path), unreadable), unreadable);
  };
  return !other.empty() && resolved(one) == resolved(other) && !unreadable;
}

}  // namespace

std::string read_input(const std::string& path) {
  if (path != "-") return read_whole_file(path);
  return {std::istreambuf_iterator<char>(std::cin), {}};
}

bool is_device(const std::string& path) {
  std::error_code absent;
  // The first two lead to a regular file when the shell redirects them.
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         std::filesystem::is_other(path_from_utf8(path), absent);
}

char first_character_of(const std::string& path) {
  if (!holds_a_file(path)) return 0;
  std::ifstream file(path_from_utf8(path), std::ios::binary);
  for (char character = 0; file.get(character);)
    if (character > ' ' && character <= '~') return character;
  return 0;
}

void check_outputs(const Invocation& given) {
  std::vector<NamedFile> taken = inputs_of(given);
  for (const NamedFile& output : {NamedFile{"--save", given.save},
                                  {"--junit", given.junit},
                                  {"--record", given.record},
                                  {"--cursor", given.cursor_file}}) {
    if (output.path.empty()) continue;
    check_writable(output.path);
    if (is_device(output.path)) continue;
    for (const NamedFile& other : taken)
      if (same_file(output.path, other.path))
        throw UsageError(output.role + " would replace " + output.path + ", which is the file of " + other.role);
    taken.push_back(output);
  }
  // In `diff --junit old.json new.json`, the report's name was forgotten.
  if (std::string_view("{[/").find(first_character_of(given.junit)) != std::string_view::npos)
    throw UsageError("--junit would replace " + given.junit + ", which holds JSON and is no report");
}

bool holds_a_file(const std::string& path) {
  std::error_code absent;
  return !is_device(path) && std::filesystem::exists(path_from_utf8(path), absent);
}

}  // namespace parley::cli
