#pragma once

#include <vector>

#include "parley/tools.hpp"

namespace parley::test {

/// Input schemas of the kinds that generators emit and APIs refuse.
Json awkward_schemas();
/// The tools of the real test servers, and of the contracts in the test data if that is there.
const std::vector<Tool>& real_tools();

}  // namespace parley::test
