#pragma once

#include <cstdlib>

namespace parley::test {

/// `./dev soak` sets PARLEY_SOAK for the long forms.
inline int scaled(int brief, int soak) { return std::getenv("PARLEY_SOAK") != nullptr ? soak : brief; }

}  // namespace parley::test
