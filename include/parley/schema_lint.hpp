#pragma once

#include <vector>

#include "parley/error.hpp"

namespace parley {

/// The parts of a schema that look like checks and check nothing: a misspelt keyword, one of another dialect, `format`,
/// `minLength` on an array, or a whole schema that any value fits. JSON Schema allows them all, but in a test they are
/// mistakes. Keywords that start with `x-` are notes. Safe from any thread.
std::vector<Violation> ineffective_keywords(const Json& schema);

}  // namespace parley
