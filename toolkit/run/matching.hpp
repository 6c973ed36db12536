#pragma once

#include <optional>
#include <string>

#include "toolkit/run/variables.hpp"

// An expected value: JSON in which an object may have further members, and an array may not. In format 2 a part may be
// a matcher: `$matches`, `$near` with `$within`, `$contains` or `$equals`.
namespace parley::internal::run {

/// Throws a `UsageError` for a matcher that is faulty, or cannot fail.
void check_matchers(const Json& expected);
/// The same for a regular expression, which may hold variables.
void check_regex(const Json& source);

/// A sentence on where `actual` first departs from `expected`. `place` names it, and null means that it is missing.
std::optional<std::string> first_mismatch(const Json& expected, const Json* actual, const std::string& place,
                                          const Variables& variables);

}  // namespace parley::internal::run
