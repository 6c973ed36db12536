#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "transports/stdio/exit_watch_posix.hpp"
#include "transports/stdio/launch_posix.hpp"

namespace parley::internal {
namespace {

constexpr std::size_t default_pipe_bytes = 65536;

/// Our end of one of the child's pipes.
struct PipeEnd {
  PipeEnd(Loop& loop, Descriptor end, std::function<void(Readiness)> on_ready)
      : descriptor(std::move(end)), watch(loop, descriptor.get(), std::move(on_ready)) {}

  [[nodiscard]] bool is_open() const noexcept { return descriptor.get() >= 0; }

  void close() noexcept {
    watch.stop();
    descriptor = Descriptor();
  }

  // A larger pipe moves large messages up to three times as fast. It counts against a quota that all of a user's pipes
  // share, so only one that has filled up gets it.
  void enlarge() noexcept {
    if (std::exchange(enlarged, true)) return;
#ifdef PARLEY_LINUX_CALLS
    ::fcntl(descriptor.get(), F_SETPIPE_SZ, 1 << 20);
#endif
  }

  Descriptor descriptor;
  Watch watch;
  bool enlarged = false;
};

class PosixChild final : public Child, public std::enable_shared_from_this<PosixChild> {
 public:
  PosixChild(Loop& loop, Launched launched, Events& events)
      : loop_(loop),
        events_(&events),
        pid_(launched.pid),
        input_(loop, std::move(launched.input), [this](Readiness /*ready*/) { on_writable(); }),
        input_reader_(std::move(launched.input_reader)),
        output_(loop, std::move(launched.output), [this](Readiness /*ready*/) { read(Stream::out); }),
        errors_(loop, std::move(launched.errors), [this](Readiness /*ready*/) { read(Stream::err); }) {}

  void start() {
    output_.watch.want({.read = true});
    errors_.watch.want({.read = true});
    exit_watch_ = ExitWatch::start(loop_, pid_, [weak = weak_from_this()](const ExitStatus& status) {
      if (const auto self = weak.lock(); self && self->events_ != nullptr) self->events_->on_exit(status);
    });
  }

  void abandon() noexcept override {
    events_ = nullptr;
    signal_group(SIGKILL);
    close_input();
    output_.close();
    errors_.close();
  }

  std::size_t write(std::string_view bytes) override {
    const ssize_t result = ::write(input_.descriptor.get(), bytes.data(), bytes.size());
    const auto written = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
    if (written < bytes.size() && input_.is_open()) {
      input_.enlarge();
      input_.watch.want({.write = true});
    }
    return written;
  }

  [[nodiscard]] bool has_unread_input() const override {
    int bytes = 0;
    return ::ioctl(input_reader_.get(), FIONREAD, &bytes) == 0 && bytes > 0;
  }

  void close_input() noexcept override {
    input_.close();
    input_reader_ = Descriptor();
  }

  void stop_reading() override {
    loop_.defer([self = shared_from_this()] {
      for (const Stream stream : {Stream::out, Stream::err}) self->drain(stream);
    });
  }

  bool any_alive() override { return signal_group(0); }
  void ask_to_stop() override { signal_group(SIGTERM); }
  void kill() override { signal_group(SIGKILL); }

 private:
  PipeEnd& pipe_of(Stream stream) noexcept { return stream == Stream::out ? output_ : errors_; }

  /// Returns whether anything was there to get it. Once the group is empty, its number may go to another.
  bool signal_group(int signal) noexcept {
    group_gone_ = group_gone_ || (::kill(-pid_, signal) != 0 && errno == ESRCH);
    return !group_gone_;
  }

  void on_writable() {
    input_.watch.stop();
    events_->on_writable();
  }

  /// Reads once, so that timers and the other stream get their turn. Returns whether there was anything.
  bool read(Stream stream) {
    PipeEnd& pipe = pipe_of(stream);
    const std::span<char> buffer = loop_.read_buffer();
    const ssize_t size = ::read(pipe.descriptor.get(), buffer.data(), buffer.size());
    if (size <= 0) {
      if (size == 0 || (errno != EAGAIN && errno != EINTR)) end(stream);
      return false;
    }
    const auto bytes = static_cast<std::size_t>(size);
    if (bytes > default_pipe_bytes / 2) pipe.enlarge();
    if (stream == Stream::out) pipe.watch.expect_more_input();
    events_->on_output(stream, {buffer.data(), bytes});
    return true;
  }

  void drain(Stream stream) {
    // More than a full pipe takes, yet an end if something still writes.
    int reads_left = 6;
    while (pipe_of(stream).is_open() && reads_left > 0 && read(stream)) --reads_left;
    if (pipe_of(stream).is_open()) end(stream);
  }

  void end(Stream stream) {
    pipe_of(stream).close();
    if (!output_.is_open() && !errors_.is_open()) exit_watch_->expect_exit();
    events_->on_output_end(stream);
  }

  Loop& loop_;
  Events* events_;
  const pid_t pid_;
  std::shared_ptr<ExitWatch> exit_watch_;
  PipeEnd input_;
  Descriptor input_reader_;
  PipeEnd output_;
  PipeEnd errors_;
  bool group_gone_ = false;
};

}  // namespace

Child::Owner Child::launch(Loop& loop, const Command& command, Events& events) {
  const auto child = std::make_shared<PosixChild>(loop, launch_process(command), events);
  Owner owner(child.get(), {child});
  child->start();
  return owner;
}

}  // namespace parley::internal
