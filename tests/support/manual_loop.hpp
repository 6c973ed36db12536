#pragma once

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "client/runtime/loop.hpp"
#include "parley/client.hpp"

namespace parley::internal {
Call<Client> connect_on(Loop& loop, Endpoint endpoint, ClientOptions options);
}

namespace parley::test {

/// A loop with no thread and no I/O. Its clock jumps to the next timer whenever there is nothing else to do.
class ManualLoop final : public internal::Loop {
 public:
  [[nodiscard]] internal::TimePoint now() const override { return now_; }
  void post(internal::Job job) override { defer(std::move(job)); }
  void submit(internal::Job job) override { defer(std::move(job)); }
  void hurry() override {}
  void run_outside(internal::Job job) override { callbacks_.push_back(std::move(job)); }

  void wait(const std::atomic<bool>& done) override {
    for (settle(); !done; settle()) {
      if (!next_timer()) throw std::logic_error("this would wait for ever");
      now_ = std::max(now_, *next_timer());
    }
  }

  /// Runs everything that is due.
  void settle() {
    for (bool busy = true; busy;) {
      {
        const Presence here(*this);
        run_deferred();
        run_due_timers();
        run_deferred();
      }
      busy = !callbacks_.empty();
      if (!busy) break;
      const internal::Job callback = std::move(callbacks_.front());
      callbacks_.pop_front();
      callback();
    }
  }

  void advance(Duration time) {
    const internal::TimePoint end = now_ + time;
    for (settle(); now_ < end; settle()) now_ = std::min(end, next_timer().value_or(end));
  }

  [[nodiscard]] Duration elapsed() const { return std::chrono::duration_cast<Duration>(now_ - start); }

 private:
  static constexpr internal::TimePoint start{std::chrono::hours(1)};
  internal::TimePoint now_ = start;
  std::deque<internal::Job> callbacks_;
};

}  // namespace parley::test
