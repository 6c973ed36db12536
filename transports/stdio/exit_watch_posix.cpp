#include "transports/stdio/exit_watch_posix.hpp"

#include <sys/wait.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "client/runtime/reactor.hpp"
#include "transports/stdio/boost_process.hpp"

namespace parley::internal {
namespace {

constexpr std::chrono::milliseconds first_poll{1};
// A server that dies while a descendant holds its pipes is noticed no later than this.
constexpr std::chrono::milliseconds longest_poll_gap{250};

ExitStatus exit_status_of(int status) {
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

}  // namespace

ExitWatch::ExitWatch(Loop& loop, pid_t pid, Report on_exit)
    : loop_(loop.shared_from_this()), pid_(pid), on_exit_(std::move(on_exit)), poll_timer_(loop) {}

std::shared_ptr<ExitWatch> ExitWatch::start(Loop& loop, pid_t pid, Report on_exit) {
  auto watch = std::make_shared<ExitWatch>(loop, pid, std::move(on_exit));
  if (Reactor* const reactor = loop.reactor()) {
    boost::asio::post(reactor->context(), [watch, reactor] { watch->wait_in_reactor(*reactor); });
  } else {
    watch->poll_after(first_poll);
  }
  return watch;
}

void ExitWatch::wait_in_reactor(Reactor& reactor) {
  boost::asio::io_context& context = reactor.context();
  std::shared_ptr<boost::process::v2::process> process;
  try {
    process = std::make_shared<boost::process::v2::process>(context.get_executor(), pid_);
  } catch (const boost::system::system_error&) {
    // Some containers refuse `pidfd_open`. The alternative to polling would be to take over SIGCHLD.
    loop_->post([self = shared_from_this()] { self->poll_after(first_poll); });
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

void ExitWatch::expect_exit() {
  if (poll_timer_.running()) poll_after(first_poll);
}

void ExitWatch::poll_after(std::chrono::milliseconds delay) {
  poll_timer_.start(delay, [self = shared_from_this(), delay] {
    int status = 0;
    const pid_t reaped = ::waitpid(self->pid_, &status, WNOHANG);
    if (reaped == 0) {
      self->poll_after(std::min(2 * delay, longest_poll_gap));
    } else {
      self->on_exit_(reaped < 0 ? ExitStatus{} : exit_status_of(status));
    }
  });
}

}  // namespace parley::internal
