#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace parley::internal::run {

/// A run file's regular expression. Unlike a schema's pattern it is the user's own, and yields what it matched.
class Regex {
 public:
  /// Throws a `UsageError` that says what is wrong with it.
  explicit Regex(const std::string& source);

  /// The first group of the first match, or the whole match if no group took part. Throws `UsageError` if the search
  /// runs out of steps or memory.
  [[nodiscard]] std::optional<std::string> find(const std::string& text) const;

  /// The expression that matches just this text.
  static std::string exactly(std::string_view text);

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace parley::internal::run
