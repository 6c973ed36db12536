#include "transports/io/io_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "client/runtime/threaded_loop.hpp"

namespace parley::internal {
namespace {

class IoLoop final : public ThreadedLoop {
 public:
  boost::asio::io_context context{1};
  std::vector<Job> before_poll;

 private:
  void poll(bool block) noexcept override {
    for (const Job& job : before_poll) job();
    before_poll.clear();
    set_alarm();
    block ? context.run_one() : context.poll_one();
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
};

IoLoop& io_loop() {
  // Never destroyed, so that clients with static lifetime, and threads that outlive `main`, stay safe.
  static auto* const loop = new IoLoop;
  return *loop;
}

}  // namespace

Loop& shared_loop() { return io_loop(); }

boost::asio::io_context& shared_io_context() { return io_loop().context; }

void before_next_poll(Job job) { io_loop().before_poll.push_back(std::move(job)); }

}  // namespace parley::internal
