#include "cli/interruption.hpp"

#include <atomic>
#include <mutex>

#include "cli/system.hpp"

namespace parley::cli {
namespace {

std::atomic<int> caught_signal = 0;

struct Interruption {
  std::mutex mutex;
  std::stop_source source;
};

/// Never destroyed, because a signal may come while the process exits.
Interruption& interruption_state() {
  static auto* const state = new Interruption();
  return *state;
}

std::stop_source current_source() {
  const std::lock_guard lock(interruption_state().mutex);
  return interruption_state().source;
}

}  // namespace

std::stop_token interruption() {
  static std::once_flag catching;
  std::call_once(catching, catch_signals);
  return current_source().get_token();
}

int interrupting_signal() { return caught_signal; }

void forget_interruption() {
  const std::lock_guard lock(interruption_state().mutex);
  interruption_state().source = {};
  caught_signal = 0;
}

bool note_signal(int number) noexcept {
  int none = 0;
  return caught_signal.compare_exchange_strong(none, number);
}

void stop_for_noted_signal() {
  // In this order, a signal that was forgotten meanwhile cannot stop the next source.
  std::stop_source source = current_source();
  if (caught_signal != 0) source.request_stop();
}

}  // namespace parley::cli
