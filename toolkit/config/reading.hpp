// What the parts of the config reader share. Each throws `UsageError` for a fault, and never quotes a value in it that
// could be a secret.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "parley/config.hpp"

namespace parley::internal::config {

/// In lower case and without `-`, `_` or spaces, so that "streamable-http" and "streamableHttp" are one word.
std::string plain_word(std::string_view word);
/// The member under the first of these keys that is present, however it is cased; or null.
Json setting(const Json& object, std::initializer_list<std::string_view> keys);
/// Says that `what` is of the wrong kind.
[[noreturn]] void throw_wrong_kind(std::string_view what, std::string_view expected, const Json& found);

std::filesystem::path path_from_utf8(std::string_view text);
std::string path_to_utf8(const std::filesystem::path& path);
std::string read_text_file(const std::filesystem::path& path, std::size_t max_file_mib = 64);

/// The `NAME=value` lines of an `envFile`.
std::map<std::string, std::string> parse_env_file(std::string_view text);

/// Expands `${...}` in the values of one file.
class Variables {
 public:
  Variables(const ConfigOptions& options, std::filesystem::path workspace, const Json& inputs);

  /// What a variable holds is not expanded again.
  std::string expand(std::string_view text, int depth = 0);
  /// Expands a leading `~/` as well.
  std::string expand_path(std::string_view text);
  /// The same, made absolute from the workspace folder.
  std::filesystem::path locate(std::string_view text) { return workspace_ / path_from_utf8(expand_path(text)); }

 private:
  std::optional<std::string> value_of(std::string_view name);
  std::optional<std::string> from_environment(const std::string& name) const;
  std::optional<std::string> from_input(const std::string& id);

  const ConfigOptions& options_;
  std::filesystem::path workspace_;
  std::unordered_map<std::string, Json> inputs_;
  std::unordered_map<std::string, std::optional<std::string>> answers_;
};

/// Reads one entry, and puts any fault in its `error`.
ServerConfig read_entry(std::string_view name, const Json& entry, Variables& variables, const ConfigOptions& options);
/// Whether a value has a command or a URL.
bool looks_like_entry(const Json& value);

}  // namespace parley::internal::config
