#pragma once

#include "parley/secrets.hpp"

namespace parley::internal {

/// A message without the credentials that show as such: strings under names like `password`, and bearer tokens. They
/// are added to `found`, and whatever that holds is redacted too, so that later echoes are caught.
Json without_detected_secrets(const Json& message, const Secrets& found = {});

}  // namespace parley::internal
