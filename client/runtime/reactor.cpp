#include "client/runtime/reactor.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <list>
#include <mutex>

#include "client/runtime/host.hpp"
#ifdef _WIN32
#include "client/runtime/socket_event_windows.hpp"
#endif

namespace parley::internal {
namespace {

namespace asio = boost::asio;
using ReactorExecutor = asio::io_context::executor_type;
using ReactorTimer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, ReactorExecutor>;

auto unless_cancelled(Job job) {
  return [job = std::move(job)](const boost::system::error_code& error) {
    if (error != asio::error::operation_aborted) job();
  };
}

#ifndef _WIN32
/// Waits for a descriptor that belongs to someone else.
class BorrowedDescriptor {
 public:
  BorrowedDescriptor(asio::io_context& context, const Interest& interest, const Job& job)
      : descriptor_(context.get_executor()) {
    boost::system::error_code refused;
    descriptor_.assign(interest.descriptor, refused);
    // After a refusal these end at once, so that a worker goes and waits in the reactor's place.
    if (interest.wanted.read) descriptor_.async_wait(asio::posix::descriptor_base::wait_read, unless_cancelled(job));
    if (interest.wanted.write) descriptor_.async_wait(asio::posix::descriptor_base::wait_write, unless_cancelled(job));
  }
  BorrowedDescriptor(const BorrowedDescriptor&) = delete;
  BorrowedDescriptor& operator=(const BorrowedDescriptor&) = delete;
  ~BorrowedDescriptor() { descriptor_.release(); }

 private:
  asio::posix::basic_stream_descriptor<ReactorExecutor> descriptor_;
};
#else
/// Waits for a socket that belongs to someone else. Asio could not give one back from its completion port.
class BorrowedDescriptor {
 public:
  BorrowedDescriptor(asio::io_context& context, const Interest& interest, const Job& job) : event_(context) {
    boost::system::error_code refused;
    event_.assign(::CreateEventW(nullptr, TRUE, FALSE, nullptr), refused);
    socket_.emplace(interest, event_.native_handle());
    event_.async_wait(unless_cancelled(job));
  }

 private:
  asio::windows::object_handle event_;
  std::optional<SocketEvent> socket_;
};
#endif

struct ReactorWait {
  std::list<BorrowedDescriptor> descriptors;
  std::optional<ReactorTimer> timer;
};

}  // namespace

struct Reactor::State {
  void start() {
    thread = start_thread([this] { context.run(); });
  }

  asio::io_context context{1};
  asio::executor_work_guard<ReactorExecutor> never_idle{context.get_executor()};
  std::mutex mutex;
  std::thread thread;
  bool start_on_use = false;
};

// Whatever can fail for lack of descriptors or threads does so here, where there is a caller to tell.
Reactor::Reactor() : state_(std::make_unique<State>()) {
  const ReactorTimer opens_the_descriptors(state_->context.get_executor());
  state_->start();
}

Reactor::~Reactor() { stop(); }

asio::io_context& Reactor::context() {
  const std::lock_guard lock(state_->mutex);
  if (std::exchange(state_->start_on_use, false)) state_->start();
  return state_->context;
}

Reactor::Wait Reactor::wait_for_any(std::span<const Interest> interests, std::optional<TimePoint> time,
                                    const Job& job) {
  if (interests.empty() && !time) return nullptr;
  asio::io_context& running = context();
  const auto wait = std::make_shared<ReactorWait>();
  for (const Interest& interest : interests) wait->descriptors.emplace_back(running, interest, job);
  if (time) wait->timer.emplace(running.get_executor(), *time).async_wait(unless_cancelled(job));
  return wait;
}

void Reactor::after_tick(std::uint64_t recent_events, Job job) {
  const std::chrono::milliseconds tick(recent_events < many_events ? 1 : 4);
  // On a multiple of the tick, so that all who ask share one wake-up.
  const TimePoint when((Clock::now().time_since_epoch() / tick + 2) * tick);
  auto timer = std::make_unique<ReactorTimer>(context().get_executor(), when);
  ReactorTimer& waiting = *timer;
  waiting.async_wait([timer = std::move(timer), job = std::move(job)](const boost::system::error_code&) { job(); });
}

void Reactor::stop() {
  std::unique_lock lock(state_->mutex);
  state_->start_on_use = false;
  std::thread thread = std::move(state_->thread);
  lock.unlock();
  state_->context.stop();
  if (thread.joinable()) thread.join();
}

void Reactor::resume() {
  const std::lock_guard lock(state_->mutex);
  state_->context.restart();
  state_->start_on_use = true;
}

}  // namespace parley::internal
