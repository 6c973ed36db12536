#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <boost/asio/windows/stream_handle.hpp>
#include <boost/asio/write.hpp>

#include "client/runtime/reactor.hpp"
#include "transports/stdio/launch_windows.hpp"

namespace parley::internal {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using PipeEnd = asio::windows::stream_handle;

constexpr std::size_t largest_write = 1 << 20;
constexpr std::size_t largest_read = 65536;
// While the loop holds its input back. Often enough that a quick callback does not run out of work.
constexpr std::chrono::milliseconds gap_between_looks{2};

class WindowsChild final : public Child, public std::enable_shared_from_this<WindowsChild> {
  /// A handler for Asio, which calls it on the reactor's thread. It keeps the child alive, and moves on to its loop.
  template <class Handler>
  struct OnLoop {
    OnLoop(WindowsChild& owner, Handler next) : child(owner.shared_from_this()), handler(std::move(next)) {}
    void operator()(auto... outcome) const {
      child->loop_->post([self = *this, outcome...] { self.handler(outcome...); });
    }

    std::shared_ptr<WindowsChild> child;
    Handler handler;
  };

 public:
  WindowsChild(Loop& loop, asio::io_context& context, Launched launched, Events& events)
      : loop_(loop.shared_from_this()),
        events_(&events),
        job_(std::move(launched.job)),
        process_(context, launched.process.release()),
        input_(context, launched.input.release()),
        outputs_{Output{Stream::out, PipeEnd(context, launched.output.release()), Timer(loop)},
                 Output{Stream::err, PipeEnd(context, launched.errors.release()), Timer(loop)}} {}

  void start() {
    process_.async_wait(OnLoop(*this, [this](const ErrorCode& error) {
      DWORD code = 0;
      const bool known = !error && ::GetExitCodeProcess(process_.native_handle(), &code);
      if (events_ != nullptr) events_->on_exit(known ? ExitStatus{.code = static_cast<int>(code)} : ExitStatus{});
    }));
    for (Output& output : outputs_) read(output);
  }

  void abandon() noexcept override {
    events_ = nullptr;
    kill();
    close(input_);
    for (Output& output : outputs_) {
      output.pause.stop();
      close(output.pipe);
    }
  }

  // Windows tells when a write is done, not when one would succeed. So this takes a copy, and one at a time.
  std::size_t write(std::string_view bytes) override {
    const std::size_t taken = writing_.empty() ? std::min(bytes.size(), largest_write) : 0;
    more_to_write_ = taken < bytes.size();
    if (taken == 0) return 0;
    writing_ = bytes.substr(0, taken);
    write_all();
    return taken;
  }

  void close_input() noexcept override {
    input_ended_ = true;
    if (writing_.empty()) close(input_);
  }

  void stop_reading() override {
    stopping_ = true;
    on_reactor([this] {
      ErrorCode ignored;
      for (Output& output : outputs_) output.pipe.cancel(ignored);
    });
  }

  bool any_alive() override {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job{};
    return !::QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &job, sizeof job, nullptr) ||
           job.ActiveProcesses != 0;
  }

  // Windows has no gentler request that reaches a program with no window and another console.
  void ask_to_stop() override { kill(); }
  void kill() noexcept override { ::TerminateJobObject(job_.get(), 1); }

 private:
  struct Output {
    Stream stream;
    PipeEnd pipe;
    Timer pause;
    std::vector<char> buffer = std::vector<char>(2048);
    int last_reads = 64;  ///< After `stop_reading`: more than a full pipe takes, yet an end if something still writes.
  };

  /// Pipes are changed only there. The loop's thread may end while its read is pending, and Wine then loses the bytes.
  void on_reactor(Job action) {
    asio::post(loop_->reactor()->context(), [alive = shared_from_this(), action = std::move(action)] { action(); });
  }

  void close(PipeEnd& pipe) {
    on_reactor([&pipe] {
      ErrorCode ignored;
      pipe.close(ignored);
    });
  }

  static bool has_bytes(PipeEnd& pipe) noexcept {
    DWORD available = 0;
    return ::PeekNamedPipe(pipe.native_handle(), nullptr, 0, nullptr, &available, nullptr) && available != 0;
  }

  void write_all() {
    const OnLoop on_done(*this, [this](const ErrorCode& /*error*/, std::size_t /*size*/) { on_written(); });
    // A failure means that the child has stopped reading, which its exit or a timeout will show.
    on_reactor([this, on_done] { asio::async_write(input_, asio::buffer(writing_), on_done); });
  }

  void on_written() {
    std::string().swap(writing_);
    if (input_ended_) close(input_);
    if (std::exchange(more_to_write_, false) && events_ != nullptr) events_->on_writable();
  }

  void read(Output& output) {
    const OnLoop on_done(*this, [this, &output](const ErrorCode& error, std::size_t size) {
      if (events_ != nullptr) on_read(output, error, size);
    });
    on_reactor([&output, on_done] { output.pipe.async_read_some(asio::buffer(output.buffer), on_done); });
  }

  void on_read(Output& output, const ErrorCode& error, std::size_t size) {
    if (size != 0) events_->on_output(output.stream, {output.buffer.data(), size});
    if (size == output.buffer.size()) output.buffer.resize(largest_read);
    read_on(output, static_cast<bool>(error));
  }

  void read_on(Output& output, bool failed) {
    if (!stopping_ && !failed && loop_->holds_input()) {
      output.pause.start(gap_between_looks, [this, &output] { read_on(output, false); });
    } else if (stopping_ ? output.last_reads-- > 0 && has_bytes(output.pipe) : !failed) {
      read(output);
    } else {
      close(output.pipe);
      events_->on_output_end(output.stream);
    }
  }

  const std::shared_ptr<Loop> loop_;
  Events* events_;
  OwnedHandle job_;
  asio::windows::object_handle process_;
  PipeEnd input_;
  std::array<Output, 2> outputs_;
  std::string writing_;
  bool more_to_write_ = false;
  bool input_ended_ = false;
  bool stopping_ = false;
};

}  // namespace

Child::Owner Child::launch(Loop& loop, const Command& command, Events& events) {
  const auto child = std::make_shared<WindowsChild>(loop, loop.reactor()->context(), launch_process(command), events);
  Owner owner(child.get(), {child});
  child->start();
  return owner;
}

}  // namespace parley::internal
