#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "parley/json.hpp"

namespace parley {

/// The credentials of one endpoint, which are cut out of whatever Parley reports about it. Copies share them, and every
/// method is safe from any thread.
class Secrets {
 public:
  Secrets();

  void add(std::string_view secret) const;
  /// The text with "[redacted]" in place of each secret.
  [[nodiscard]] std::string redact(std::string_view text) const;

 private:
  struct Known;
  std::shared_ptr<Known> known_;
};

}  // namespace parley
