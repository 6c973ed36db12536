#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "parley/elicitation.hpp"

namespace parley::cli {

/// What `--answer` gives. Every method is safe from any thread.
class Answers {
 public:
  /// Takes these words in place of any before. Throws `UsageError`.
  void replace(const std::vector<std::string>& words);
  /// The next whole answer, or else the KEY=VALUE words that name fields of this form, if there are any.
  std::optional<ElicitResult> next(const Json& form);

 private:
  std::mutex mutex_;
  std::deque<ElicitResult> in_order_;
  std::vector<std::string> assignments_;
};

}  // namespace parley::cli
