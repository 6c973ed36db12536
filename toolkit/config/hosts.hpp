// How the hosts differ where they give the same text different meanings. A key that means one thing wherever it
// appears, such as "excludeTools", is read in every file and has no place here.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "parley/config.hpp"

namespace parley::internal::config {

/// The ways to write a variable that a host expands.
struct VariableSyntax {
  bool dollar_braces = false;  ///< `${NAME}`
  bool dollar = false;         ///< `$NAME`
  bool env_braces = false;     ///< `{env:NAME}`
  bool file_braces = false;    ///< `{file:PATH}`
};

/// What an entry's "timeout" means.
struct TimeoutRule {
  Duration unit{};     ///< Zero if the host has no such key.
  Duration minimum{};  ///< The host ignores a shorter one.
  bool covers_connecting = false;
  bool reset_by_progress = false;
  std::string_view default_key{};  ///< The path of the file's setting for all entries.
};

struct Host {
  ConfigHost id{};
  std::string_view name{};
  /// The folders, in a project or the home folder, that hold its file.
  std::array<std::string_view, 2> folders{};
  /// The names of its files that stand in a project's own folder.
  std::array<std::string_view, 3> project_files{};
  /// How the paths of its other files end. These are user-wide, or belong to a plugin.
  std::array<std::string_view, 3> user_files{};
  /// Paths that only its files have, and keys that only its entries have.
  std::array<std::string_view, 3> root_keys{};
  std::array<std::string_view, 4> entry_keys{};
  VariableSyntax variables{};
  TimeoutRule timeout{};
  /// With "callbackPort" between them, these make the redirect URI.
  std::string_view callback_origin = "http://127.0.0.1";
  std::string_view callback_path = "/callback";
  /// The host runs its programs in a sandbox if one of these paths is set.
  std::array<std::string_view, 2> sandbox_keys{};
};

const Host& host_rules(ConfigHost id);

/// What a file's absolute path says about it.
struct Location {
  ConfigHost host = ConfigHost::generic;
  std::filesystem::path project{};  ///< Empty unless it stands where its host looks in a project.
};
Location locate_file(const std::filesystem::path& file);

/// Tells the host of a file that was copied elsewhere, from its keys.
ConfigHost host_by_keys(const Json& root, const Json& entries);

}  // namespace parley::internal::config
