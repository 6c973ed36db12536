#pragma once

#include <deque>

#include "parley/recording.hpp"

namespace parley::internal {

inline constexpr std::string_view redaction_mark = "[redacted]";

/// Takes credentials out of messages. It remembers the latest that it detected, in case the server echoes them.
class Redactor {
 public:
  explicit Redactor(const RecordOptions& options);

  /// Treats a member or header as a credential if its name suggests one.
  bool learn(std::string_view name, std::string_view value);
  Json redact(const Json& value);

 private:
  void learn_all(const Json& value);
  [[nodiscard]] Json cleaned(const Json& value) const;
  [[nodiscard]] std::string cleaned_text(std::string text) const;

  bool detect_;
  std::vector<std::string> given_;
  std::deque<std::string> learnt_;
};

}  // namespace parley::internal
