#pragma once

#include "toolkit/run/connection.hpp"

namespace parley::internal::run {

/// Makes a step once, judges it, and sets the variables that it captures. The report has the step's failures, and its
/// result or error, not yet redacted. Throws `CancelledError` once the run is stopped.
StepReport attempt(const Step& step, const Connection& connection, const RunOptions& options, Variables& variables);

}  // namespace parley::internal::run
