#pragma once

#include <vector>

#include "toolkit/run/expectations.hpp"

namespace parley::internal::run {

/// Reads a step's `capture`. Throws `UsageError`.
std::vector<Capture> read_captures(const Json& captures);

/// The value that it picks from the result, or else from the error. Throws a `UsageError` that says why there is none.
Json captured_value(const Capture& capture, const Response& response, const Variables& variables);

}  // namespace parley::internal::run
