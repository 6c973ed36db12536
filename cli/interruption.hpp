#pragma once

#include <stop_token>

// Ctrl-C and its like. Everything here is safe from any thread.
namespace parley::cli {

/// From the first call on, Ctrl-C and SIGTERM stop this token instead of the process, so that a child can be ended.
std::stop_token interruption();
/// The signal that stopped it, or zero.
int interrupting_signal();
/// Makes both of those as they were before the signal.
void forget_interruption();

/// For the code that catches signals. This one is safe in a handler, and returns whether the signal is the first.
bool note_signal(int number) noexcept;
/// This one is not, and must follow.
void stop_for_noted_signal();

}  // namespace parley::cli
