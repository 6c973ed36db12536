#pragma once

#include <cstdint>
#include <vector>

#include "toolkit/values/maker.hpp"

namespace parley::internal::values {

enum class Variation : std::uint8_t { edge, near_miss };

/// Plain values of the root, each with one part changed. Every one is checked to be valid, or for a near miss invalid.
std::vector<Json> variations(ValueMaker& maker, Variation kind);

}  // namespace parley::internal::values
