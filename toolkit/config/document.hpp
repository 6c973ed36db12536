#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "parley/config.hpp"
#include "toolkit/config/hosts.hpp"

namespace parley::internal::config {

/// The project that servers work on.
struct Workspace {
  std::filesystem::path folder{};  ///< Empty if there is none.
  bool programs_start_there = false;
};

/// A config file with what surrounds it, before any entry is read.
struct Document {
  const Host* host = nullptr;
  bool host_is_guessed = false;    ///< From its keys.
  std::filesystem::path folder{};  ///< Where the file is. Empty for text.
  Workspace workspace{};
  Json root{};                       ///< Without entries that stand in a bare map, whose names could pass for settings.
  Json entries{};                    ///< By name.
  std::set<std::string> repeated{};  ///< The names that two of its lists give different entries.
  /// Every object that may restrict servers: the root, its section for the workspace, and Claude Code's settings files.
  std::vector<Json> settings{};
  std::filesystem::path plugin_folder{};  ///< Empty unless the file belongs to a Claude Code plugin.
  Json plugin_manifest{};
};

/// `file` is where the text is from, or empty.
Document read_document(std::string_view text, const std::filesystem::path& file, const ConfigOptions& options);

std::string read_config_file(const std::filesystem::path& file);

/// A variable of the environment that the options name.
std::optional<std::string> environment_variable(const ConfigOptions& options, const std::string& name);
std::optional<std::string> home_folder(const ConfigOptions& options);

}  // namespace parley::internal::config
