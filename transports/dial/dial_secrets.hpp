#pragma once

#include "parley/dial.hpp"

namespace parley::internal {

/// Every credential in what `dial` was given.
Secrets dial_secrets(std::string_view url, const DialOptions& options);

}  // namespace parley::internal
