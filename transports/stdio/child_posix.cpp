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

class PosixChild final : public Child, public std::enable_shared_from_this<PosixChild> {
 public:
  PosixChild(Launched launched, Events& events)
      : events_(&events),
        pid_(launched.pid),
        input_(shared_io_context(), launched.input.release()),
        input_reader_(std::move(launched.input_reader)),
        outputs_{Output(*this, Stream::out, std::move(launched.output)),
                 Output(*this, Stream::err, std::move(launched.errors))} {}

  void start() {
    watch_exit();
    for (Output& output : outputs_) await_output(output);
  }

  void abandon() noexcept override {
    events_ = nullptr;
    signal_group(SIGKILL);
    close_input();
    for (Output& output : outputs_) output.unlink(), close(output.pipe);
  }

  std::size_t write(std::string_view bytes) override {
    const auto written =
        static_cast<std::size_t>(std::max<ssize_t>(::write(input_.native_handle(), bytes.data(), bytes.size()), 0));
    if (written == bytes.size()) return written;
    enlarge_pipe(input_, input_enlarged_);
    input_.async_wait(PipeEnd::wait_write, [self = shared_from_this()](const ErrorCode& error) {
      if (!error && self->events_ != nullptr) self->events_->on_writable();
    });
    return written;
  }

  void close_input() noexcept override {
    close(input_);
    input_reader_ = Descriptor();
  }

  void stop_reading() override {
    stopping_ = true;
    ErrorCode ignored;
    for (Output& output : outputs_) output.pipe.cancel(ignored);
  }

  bool any_alive() override { return signal_group(0); }
  void ask_to_stop() override { signal_group(SIGTERM); }
  void kill() override { signal_group(SIGKILL); }

 private:
  struct Output final : BusyInput {
    Output(PosixChild& owner, Stream which, Descriptor descriptor)
        : process(owner), stream(which), pipe(shared_io_context(), descriptor.release()) {}
    bool try_read() override { return process.read(*this); }

    PosixChild& process;
    Stream stream;
    PipeEnd pipe;
    bool enlarged = false;
    int last_reads = 5;  ///< After `stop_reading`: more than a full pipe takes, yet an end if something still writes.
  };

  static void close(PipeEnd& pipe) noexcept {
    ErrorCode ignored;
    pipe.close(ignored);
  }

  /// Returns whether anything was there to get it. Once the group is empty, its number may go to another.
  bool signal_group(int signal) noexcept {
    group_gone_ = group_gone_ || (::kill(-pid_, signal) != 0 && errno == ESRCH);
    return !group_gone_;
  }

  void await_output(Output& output) {
    output.pipe.async_wait(PipeEnd::wait_read, [self = shared_from_this(), &output](const ErrorCode& /*cancelled*/) {
      if (self->events_ != nullptr) self->read(output);
    });
  }

  // One read a turn, to let the others run, into a buffer that all connections share.
  bool read(Output& output) {
    static std::array<char, 4 * default_pipe_bytes> buffer;
    const ssize_t size = ::read(output.pipe.native_handle(), buffer.data(), buffer.size());
    if (size < 0 && errno == EAGAIN && !stopping_) return await_output(output), false;
    if (size > 0) {
      const auto bytes = static_cast<std::size_t>(size);
      if (bytes > default_pipe_bytes / 2) enlarge_pipe(output.pipe, output.enlarged);
      events_->on_output(output.stream, {buffer.data(), bytes});
      if (!stopping_ || output.last_reads-- > 0) return output.try_again_soon(), true;
    }
    close(output.pipe);
    events_->on_output_end(output.stream);
    return true;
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

  static void wait_on_thread(std::shared_ptr<PosixChild> self) {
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

  Events* events_;
  const pid_t pid_;
  std::optional<boost::process::v2::process> process_;
  PipeEnd input_;
  Descriptor input_reader_;
  std::array<Output, 2> outputs_;
  bool input_enlarged_ = false;
  bool stopping_ = false;
  bool group_gone_ = false;
};

}  // namespace

Child::Owner Child::launch(const Command& command, Events& events) {
  const auto child = std::make_shared<PosixChild>(launch_process(command), events);
  Owner owner(child.get(), {child});
  child->start();
  return owner;
}

}  // namespace parley::internal
