#include "transports/io/io_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "client/runtime/threaded_loop.hpp"

namespace parley::internal {
namespace {

using BusyInputs = boost::intrusive::list<BusyInput, boost::intrusive::constant_time_size<false>>;

/// How long busy inputs may keep the loop from asking about all else.
constexpr std::chrono::microseconds poll_interval{100};

class IoLoop final : public ThreadedLoop {
 public:
  boost::asio::io_context context{1};
  BusyInputs busy;

 private:
  void poll(bool block) noexcept override {
    const bool fruitful = read_busy_inputs();
    if (fruitful && now() < next_poll_) return;
    set_alarm();
    if (block && !fruitful) {
      context.run_one();
    } else if (context.poll_one() == 0) {
      next_poll_ = now() + poll_interval;
    }
  }

  bool read_busy_inputs() {
    BusyInputs inputs;
    inputs.swap(busy);
    bool fruitful = false;
    while (!inputs.empty()) {
      BusyInput& input = inputs.front();
      input.unlink();
      fruitful |= input.try_read();
    }
    return fruitful;
  }

  void interrupt() override {
    boost::asio::post(context, [] {});
  }

  // The alarm only ever moves earlier. Going off for nothing once is cheaper than a system call for each timer.
  void set_alarm() {
    const std::optional<TimePoint> next = next_timer();
    if (!next || *next >= alarm_time_) return;
    alarm_time_ = *next;
    alarm_.expires_at(alarm_time_);
    alarm_.async_wait([this](const boost::system::error_code& cancelled) {
      if (cancelled) return;
      alarm_time_ = TimePoint::max();
      run_due_timers();
    });
  }

  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> never_stop_{context.get_executor()};
  boost::asio::steady_timer alarm_{context};
  TimePoint alarm_time_ = TimePoint::max();
  TimePoint next_poll_;
};

IoLoop& io_loop() {
  // Never destroyed, so that clients with static lifetime, and threads that outlive `main`, stay safe.
  static auto* const loop = new IoLoop;
  return *loop;
}

}  // namespace

Loop& shared_loop() { return io_loop(); }

boost::asio::io_context& shared_io_context() { return io_loop().context; }

void BusyInput::try_again_soon() noexcept { io_loop().busy.push_back(*this); }

}  // namespace parley::internal
