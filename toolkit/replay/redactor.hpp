#pragma once

#include "parley/recording.hpp"
#include "toolkit/replay/detection.hpp"

namespace parley::internal {

/// Redacts a live request as a recording with default options would have.
struct Redactor {
  explicit Redactor(const RecordOptions& /*defaults*/) {}
  [[nodiscard]] static Json redact(const Json& message) { return without_detected_secrets(message); }
};

}  // namespace parley::internal
