#pragma once

#include "parley/scenario.hpp"

namespace parley::internal::run {

/// A sentence for each threshold that the measurements do not keep.
std::vector<std::string> breaches_of(const LoadReport& report, std::vector<Threshold> thresholds);

}  // namespace parley::internal::run
