#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <cerrno>
#include <csignal>
#include <thread>

#include "transports/io/io_loop.hpp"
#include "transports/stdio/boost_process.hpp"
#include "transports/stdio/launch_posix.hpp"

namespace parley::internal {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using PipeEnd = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;

constexpr std::size_t default_pipe_bytes = 65536;

// A larger pipe moves large messages up to three times as fast. It counts against a quota that all of a user's pipes
// share, so only one that has filled up gets it.
void enlarge_pipe([[maybe_unused]] PipeEnd& pipe, bool& enlarged) {
  if (std::exchange(enlarged, true)) return;
#ifdef F_SETPIPE_SZ
  ::fcntl(pipe.native_handle(), F_SETPIPE_SZ, 1 << 20);
#endif
}

ExitStatus exit_status_of(int status) {
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

/// What Asio's handlers hold on to, which may outlast the `Child`.
class PosixProcess : public std::enable_shared_from_this<PosixProcess> {
 public:
  PosixProcess(Launched launched, Child::Events& events)
      : events_(&events),
        pid_(launched.pid),
        input_(shared_io_context(), launched.input.release()),
        input_reader_(std::move(launched.input_reader)),
        outputs_{Output{Child::Stream::out, PipeEnd(shared_io_context(), launched.output.release())},
                 Output{Child::Stream::err, PipeEnd(shared_io_context(), launched.errors.release())}} {}

  void start() {
    watch_exit();
    for (Output& output : outputs_) read(output);
  }

  void abandon() noexcept {
    events_ = nullptr;
    signal_group(SIGKILL);
    close_input();
    for (Output& output : outputs_) close(output.pipe);
  }

  std::size_t write(std::string_view bytes) {
    const auto written =
        static_cast<std::size_t>(std::max<ssize_t>(::write(input_.native_handle(), bytes.data(), bytes.size()), 0));
    if (written == bytes.size()) return written;
    enlarge_pipe(input_, input_enlarged_);
    input_.async_wait(PipeEnd::wait_write, [self = shared_from_this()](const ErrorCode& error) {
      if (!error && self->events_ != nullptr) self->events_->on_writable();
    });
    return written;
  }

  void close_input() noexcept {
    close(input_);
    input_reader_ = Descriptor();
  }

  void stop_reading() {
    stopping_ = true;
    ErrorCode ignored;
    for (Output& output : outputs_) output.pipe.cancel(ignored);
  }

  /// Returns whether anything was there to get it. Once the group is empty, its number may go to another.
  bool signal_group(int signal) noexcept {
    group_gone_ = group_gone_ || (::kill(-pid_, signal) != 0 && errno == ESRCH);
    return !group_gone_;
  }

 private:
  struct Output {
    Child::Stream stream;
    PipeEnd pipe;
    bool enlarged = false;
    std::array<char, 2048> buffer{};
  };

  static void close(PipeEnd& pipe) noexcept {
    ErrorCode ignored;
    pipe.close(ignored);
  }

  void read(Output& output) {
    output.pipe.async_read_some(asio::buffer(output.buffer),
                                [self = shared_from_this(), &output](const ErrorCode& error, std::size_t size) {
                                  if (self->events_ != nullptr) self->on_read(output, error, size);
                                });
    ErrorCode ignored;
    if (stopping_) output.pipe.cancel(ignored);
  }

  void on_read(Output& output, const ErrorCode& error, std::size_t size) {
    if (size != 0) events_->on_output(output.stream, {output.buffer.data(), size});
    if (size == output.buffer.size() || stopping_) read_more(output);
    if (!error && !stopping_) return before_next_poll([self = shared_from_this(), &output] { self->read(output); });
    close(output.pipe);
    events_->on_output_end(output.stream);
  }

  // Bulk goes through one buffer that all connections share. It stops after a pipe's worth, to let the others run.
  void read_more(Output& output) {
    static std::array<char, 4 * default_pipe_bytes> bulk;
    for (int turn = 0; turn < 5; ++turn) {
      const ssize_t size = ::read(output.pipe.native_handle(), bulk.data(), bulk.size());
      if (size <= 0) return;
      const auto bytes = static_cast<std::size_t>(size);
      if (bytes + output.buffer.size() >= default_pipe_bytes) enlarge_pipe(output.pipe, output.enlarged);
      events_->on_output(output.stream, {bulk.data(), bytes});
      if (bytes < bulk.size()) return;
    }
  }

  void watch_exit() {
    try {
      process_.emplace(shared_io_context().get_executor(), pid_);
    } catch (const boost::system::system_error&) {
      // Some containers refuse `pidfd_open`. The alternative to a thread would be to take over SIGCHLD.
      return std::thread([self = shared_from_this()]() mutable { wait_on_thread(std::move(self)); }).detach();
    }
    // Asio may have given the new descriptor the record of a closed one whose event is still queued. Boost would take
    // that event for the exit, and block the loop in `waitpid`. Waiting starts behind it in the queue.
    asio::post(shared_io_context(), [self = shared_from_this()] { self->await_exit(); });
  }

  void await_exit() {
    process_->async_wait([self = shared_from_this()](const ErrorCode& error, int /*code*/) {
      const ExitStatus status = error ? ExitStatus{} : exit_status_of(self->process_->native_exit_code());
      self->process_->detach();
      self->exited(status);
    });
  }

  static void wait_on_thread(std::shared_ptr<PosixProcess> self) {
    int status = 0;
    pid_t reaped = -1;
    do {
      reaped = ::waitpid(self->pid_, &status, 0);
    } while (reaped < 0 && errno == EINTR);
    shared_loop().post(
        [self = std::move(self), known = reaped < 0 ? ExitStatus{} : exit_status_of(status)] { self->exited(known); });
  }

  void exited(const ExitStatus& status) {
    if (events_ != nullptr) events_->on_exit(status);
  }

  Child::Events* events_;
  const pid_t pid_;
  std::optional<boost::process::v2::process> process_;
  PipeEnd input_;
  Descriptor input_reader_;
  std::array<Output, 2> outputs_;
  bool input_enlarged_ = false;
  bool stopping_ = false;
  bool group_gone_ = false;
};

class PosixChild final : public Child {
 public:
  explicit PosixChild(std::shared_ptr<PosixProcess> process) noexcept : process_(std::move(process)) {}
  ~PosixChild() override { process_->abandon(); }

  std::size_t write(std::string_view bytes) override { return process_->write(bytes); }
  void close_input() override { process_->close_input(); }
  void stop_reading() override { process_->stop_reading(); }
  bool any_alive() override { return process_->signal_group(0); }
  void ask_to_stop() override { process_->signal_group(SIGTERM); }
  void kill() override { process_->signal_group(SIGKILL); }

 private:
  std::shared_ptr<PosixProcess> process_;
};

}  // namespace

std::unique_ptr<Child> Child::launch(const Command& command, Events& events) {
  const auto process = std::make_shared<PosixProcess>(launch_process(command), events);
  auto child = std::make_unique<PosixChild>(process);
  process->start();
  return child;
}

}  // namespace parley::internal
