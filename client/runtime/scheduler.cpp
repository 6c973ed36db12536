#include "client/runtime/scheduler.hpp"

#include "client/base/text.hpp"
#include "client/runtime/host.hpp"
#include "parley/error.hpp"

namespace parley::internal {
namespace {

// No lock guards it, because a forked child could find that lock held for ever.
constinit std::atomic<Scheduler*> scheduler_of_this_process{nullptr};

Scheduler& current_scheduler() {
  Scheduler* current = scheduler_of_this_process.load();
  if (current != nullptr) return *current;

  static constinit std::atomic<bool> watches_forks{false};
  if (!watches_forks.exchange(true)) on_fork_in_child(Scheduler::disown);
  try {
    auto fresh = std::make_unique<Scheduler>();
    return scheduler_of_this_process.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
  } catch (const std::runtime_error& error) {
    throw ConnectionError(concat("cannot start to connect: ", error.what()), {.delivery = Delivery::not_sent});
  }
}

// With the first priority open to programs, this runs after the destructors of static objects, which may be clients.
[[gnu::destructor(101)]] void shut_down_scheduler() { Scheduler::shut_down(); }

}  // namespace

Scheduler::Use::Use() : scheduler_(current_scheduler()) { ++scheduler_.uses_; }

// One more than the cores, because a worker spends a moment waiting for a reply before it gives a loop up.
Scheduler::Scheduler()
    : pool_(std::thread::hardware_concurrency() + 1,
            [this](std::uint64_t recent_events, Job job) { reactor_.after_tick(recent_events, std::move(job)); }) {}

void Scheduler::disown() noexcept {
  if (Scheduler* const parents = scheduler_of_this_process.exchange(nullptr)) parents->inherited_ = true;
}

void Scheduler::shut_down() {
  // Once every client is closed the workers leave at once. A callback that never returns must not hold up `exit`.
  constexpr std::chrono::seconds longest_wait{1};
  Scheduler* const self = scheduler_of_this_process.load();
  if (self == nullptr) return;
  self->reactor_.stop();
  if (self->pool_.stop(longest_wait) && self->uses_ == 0) {
    delete scheduler_of_this_process.exchange(nullptr);
  } else {
    self->reactor_.resume();
    self->pool_.resume();
  }
}

}  // namespace parley::internal
