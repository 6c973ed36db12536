#pragma once

#include "parley/revision.hpp"

namespace parley::internal {

/// What a revision has, where that is neither a row of the method table nor behaviour of an `Era`.
struct Features {
  bool elicitation;              ///< Since 2025-06-18.
  bool completion_context;       ///< Since 2025-06-18.
  bool capability_flags;         ///< `sampling.tools`, `elicitation.form` and `elicitation.url`, since 2025-11-25.
  bool several_sampling_blocks;  ///< Since 2025-11-25.
  /// `initialize`, HTTP sessions and their GET stream, resuming, `notifications/cancelled` over HTTP, and telling the
  /// server that the roots changed. Until 2025-11-25.
  bool sessions;
};

constexpr Features features_of(Revision revision) noexcept {
  return {.elicitation = revision >= Revision::v2025_06_18,
          .completion_context = revision >= Revision::v2025_06_18,
          .capability_flags = revision >= Revision::v2025_11_25,
          .several_sampling_blocks = revision >= Revision::v2025_11_25,
          .sessions = !is_modern(revision)};
}

}  // namespace parley::internal
