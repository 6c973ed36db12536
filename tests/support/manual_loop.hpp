#pragma once

#include <deque>
#include <stdexcept>

#include "client/runtime/loop.hpp"
#include "parley/client.hpp"

namespace parley::test {

/// A loop with no thread. Its clock jumps to the next timer whenever there is nothing else to do. Every connection that
/// is made on it, and every hub, shares it.
class ManualLoop final : public internal::Loop {
 public:
  [[nodiscard]] internal::TimePoint now() const override { return now_; }
  void post(internal::Job job) override {
    if (running_here()) {
      defer(std::move(job));
    } else {
      posted_.push_back(std::move(job));
    }
  }
  void run_outside(internal::WorkKind /*kind*/, internal::Job job) override { callbacks_.push_back(std::move(job)); }

  void wait(const std::atomic<bool>& done, internal::TimePoint deadline) override {
    for (settle(); !done && now_ < deadline; settle()) {
      if (!next_timer() && deadline == internal::TimePoint::max()) throw std::logic_error("this would wait for ever");
      now_ = std::clamp(next_timer().value_or(deadline), now_, deadline);
    }
  }

  /// The value of `action`, which runs on the loop: a client or hub that it makes stays there.
  auto run(auto action) {
    const Presence here(*this);
    return action();
  }

  Call<Client> connect_async(Endpoint endpoint, ClientOptions options = {}) {
    return run([&] { return parley::connect_async(std::move(endpoint), std::move(options)); });
  }

  /// Runs everything that is due.
  void settle() {
    for (run_jobs(); !callbacks_.empty(); run_jobs()) {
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
  [[nodiscard]] std::shared_ptr<Loop> sibling() override { return shared_from_this(); }

  void run_jobs() {
    const Presence here(*this);
    for (internal::Job& job : std::exchange(posted_, {})) defer(std::move(job));
    do {
      run_deferred();
    } while (has_deferred() || run_due_timers(now_));
  }

  static constexpr internal::TimePoint start{std::chrono::hours(1)};
  internal::TimePoint now_ = start;
  std::vector<internal::Job> posted_;
  std::deque<internal::Job> callbacks_;
};

}  // namespace parley::test
