#include "transports/stdio/exit_watch_posix.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <thread>

#include "client/base/descriptor_posix.hpp"

#ifdef PARLEY_LINUX_CALLS
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "client/runtime/reactor.hpp"
#include "transports/stdio/boost_process.hpp"
#endif

namespace parley::internal {
namespace {

// A process that ends within this time is reaped by its own loop, which saves two trips to the reactor's thread.
constexpr std::chrono::milliseconds short_life{10};
constexpr std::chrono::milliseconds shortest_poll_gap{1};
// A server that dies while a descendant holds its pipes is noticed no later than this.
constexpr std::chrono::milliseconds longest_poll_gap{250};

ExitStatus exit_status_of(int status) {
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

}  // namespace

ExitWatch::ExitWatch(Loop& loop, pid_t pid, Report on_exit)
    : loop_(loop.shared_from_this()), pid_(pid), on_exit_(std::move(on_exit)), timer_(loop) {}

std::shared_ptr<ExitWatch> ExitWatch::start(Loop& loop, pid_t pid, Report on_exit) {
  auto watch = std::make_shared<ExitWatch>(loop, pid, std::move(on_exit));
  watch->check_after(short_life);
  return watch;
}

void ExitWatch::expect_exit() {
  if (!timer_.running()) return;
  // An exiting process wakes this thread by closing its pipes, a moment before it can be reaped. Let it finish.
  std::this_thread::yield();
  check_after(std::chrono::milliseconds(0));
}

void ExitWatch::check_after(std::chrono::milliseconds delay) {
  timer_.start(delay, [self = shared_from_this(), delay] {
    int status = 0;
    const pid_t reaped = ::waitpid(self->pid_, &status, WNOHANG);
    if (reaped != 0) {
      self->on_exit_(reaped < 0 ? ExitStatus{} : exit_status_of(status));
    } else if (!self->hand_to_reactor()) {
      self->check_after(std::clamp(2 * delay, shortest_poll_gap, longest_poll_gap));
    }
  });
}

#ifdef PARLEY_LINUX_CALLS

bool ExitWatch::hand_to_reactor() {
  Reactor* const reactor = loop_->reactor();
  if (reactor == nullptr || reactor_refused_) return false;
  boost::asio::post(reactor->context(), [self = shared_from_this(), reactor] { self->wait_in_reactor(*reactor); });
  return true;
}

void ExitWatch::wait_in_reactor(Reactor& reactor) {
  boost::asio::io_context& context = reactor.context();
  std::shared_ptr<boost::process::v2::process> process;
  try {
    process = std::make_shared<boost::process::v2::process>(context.get_executor(), pid_);
  } catch (const boost::system::system_error&) {
    // Some containers refuse `pidfd_open`.
    loop_->post([self = shared_from_this()] {
      self->reactor_refused_ = true;
      self->check_after(shortest_poll_gap);
    });
    return;
  }
  // Asio may have given the new descriptor the record of a closed one whose event is still queued. Boost would take
  // that event for the exit, and block the reactor in `waitpid`. Waiting starts behind it in the queue.
  boost::asio::post(context, [self = shared_from_this(), process] {
    process->async_wait([self, process](const boost::system::error_code& error, int /*code*/) {
      const ExitStatus status = error ? ExitStatus{} : exit_status_of(process->native_exit_code());
      process->detach();
      self->loop_->post([self, status] { self->on_exit_(status); });
    });
  });
}

#else

// Without a descriptor for the process, Boost.Process would take over the host's SIGCHLD.
bool ExitWatch::hand_to_reactor() { return false; }

#endif

}  // namespace parley::internal
