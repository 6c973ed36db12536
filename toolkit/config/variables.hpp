#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "toolkit/config/document.hpp"

namespace parley::internal::config {

using Environment = std::map<std::string, std::string>;

/// Expands the variables in one file's values, as its host writes them. What a variable holds is not expanded again.
class Variables {
 public:
  /// Both must outlive this object.
  Variables(const Document& document, const ConfigOptions& options);

  /// The entry's own variables, in `own`, come before those of the environment.
  std::string expand(std::string_view text, const Environment& own = {}) { return expand_nested(text, own, 0); }
  /// For a URL, a header or a variable's value. No shell reads these, so another host's syntax in one is a mistake.
  std::string expand_value(std::string_view text);
  /// Expands a leading `~/` as well.
  std::string expand_path(std::string_view text);
  /// The same, from the workspace folder.
  std::filesystem::path locate(std::string_view text);

  std::optional<std::string> from_environment(const std::string& name);
  /// Notes the value as a secret, if it or its name looks like a credential's.
  void note_if_secret(std::string_view name, const std::string& value);
  /// The secrets that were met since the last call.
  std::vector<std::string> take_secrets() { return std::exchange(secrets_, {}); }

 private:
  std::string expand_nested(std::string_view text, const Environment& own, int depth);
  /// Each of these takes one variable from the start of `text`, and returns its value.
  std::string take_dollar_braces(std::string_view& text, const Environment& own, int depth);
  std::string take_dollar(std::string_view& text, const Environment& own);
  std::string take_braces(std::string_view& text);

  std::optional<std::string> value_of(const std::string& name, const Environment& own);
  std::optional<std::string> from_input(const std::string& id);
  std::string from_file(std::string_view path);

  const Document& document_;
  const ConfigOptions& options_;
  std::unordered_map<std::string, ConfigInput> inputs_;
  std::unordered_map<std::string, std::optional<std::string>> answers_;
  std::vector<std::string> secrets_;
};

}  // namespace parley::internal::config
