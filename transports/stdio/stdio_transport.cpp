#include "transports/stdio/stdio_transport.hpp"

#include <algorithm>
#include <utility>

#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/runtime/loop.hpp"
#include "transports/stdio/line_framer.hpp"

namespace parley::internal {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t stderr_tail_bytes = 4096;
constexpr std::size_t kept_queue_bytes = 16384;
/// For an exit that is surely coming: after SIGKILL, or after the end of stdout.
constexpr milliseconds exit_patience{200};

class StdioTransport final : public Transport, private Child::Events {
 public:
  StdioTransport(const Command& command, std::shared_ptr<Receiver> receiver, const Limits& limits)
      : name_(command.program),
        grace_(command.options.grace),
        max_queue_bytes_(limits.send_queue_bytes),
        receiver_(std::move(receiver)),
        framer_(*receiver_, limits.message_bytes),
        child_(Child::launch(command, *this)) {}

  void send(const Outgoing& message) override {
    std::string_view text = message.text;
    if (queue_.size() - written_ + text.size() > max_queue_bytes_)
      throw LimitError("what the server has yet to read", "send_queue_bytes", max_queue_bytes_);
    if (queue_.empty() && text.size() > kept_queue_bytes) {
      text.remove_prefix(child_->write(text));
      blocked_ = !text.empty();
    }
    // Whatever else this turn of the loop sends goes out in the same write.
    if (queue_.empty() && !blocked_) shared_loop().defer([this] { flush(); });
    queue_.reserve(queue_.size() + text.size() + 1);
    queue_.append(text) += '\n';
  }

  void close() override {
    if (std::exchange(closing_, true) || finishing_) return;
    if (queue_.empty()) child_->close_input();
    timer_.start(grace_, [this] { ask_to_stop(grace_); });
  }

 private:
  void flush() {
    if (finishing_) return;
    written_ += child_->write(std::string_view(queue_).substr(written_));
    blocked_ = written_ < queue_.size();
    if (written_ >= queue_.size() / 2) queue_.erase(0, std::exchange(written_, 0));
    if (blocked_) return;
    if (queue_.capacity() > kept_queue_bytes) std::string().swap(queue_);
    if (closing_) child_->close_input();
  }

  void on_writable() override { flush(); }

  void on_output(Child::Stream stream, std::string_view bytes) override {
    if (stream == Child::Stream::out) return framer_.feed(bytes);
    receiver_->server_output(std::string(bytes));
    stderr_tail_.append(bytes.substr(bytes.size() - std::min(bytes.size(), stderr_tail_bytes)));
    stderr_tail_.erase(0, stderr_tail_.size() - std::min(stderr_tail_.size(), stderr_tail_bytes));
  }

  void on_output_end(Child::Stream stream) override {
    --open_streams_;
    if (stream == Child::Stream::out) framer_.finish();
    if (stream == Child::Stream::out && !closing_ && !finishing_) timer_.start(exit_patience * 5, [this] { finish(); });
    advance();
  }

  void on_exit(ExitStatus status) override {
    if (!finishing_) status_ = status;
    exited_ = true;
    advance();
  }

  void advance() {
    if (finishing_) {
      if (open_streams_ == 0 && exited_) report();
    } else if (exited_ && (!closing_ || !child_->any_alive())) {
      finish();
    } else if (exited_ && open_streams_ == 0) {
      // What is left holds no pipe, so nothing would tell us that it has gone.
      ask_to_stop(exit_patience / 2);
    }
  }

  void ask_to_stop(milliseconds patience) {
    child_->ask_to_stop();
    timer_.start(patience, [this] { finish(); });
  }

  void finish() {
    finishing_ = true;
    child_->kill();
    child_->stop_reading();
    timer_.start(exit_patience * 5, [this] { report(); });
    advance();
  }

  void report() {
    timer_.stop();
    const ExitStatus status = status_.value_or(ExitStatus{});
    const std::string how = !status_        ? "closed its stdout"
                            : status.signal ? "was killed by signal " + std::to_string(*status.signal)
                            : status.code   ? "exited with code " + std::to_string(*status.code)
                                            : "exited";
    receiver_->closed(
        ConnectionError(concat("the server ", in_quotes(name_), " ", how),
                        {.exit_code = status.code, .signal = status.signal, .stderr_tail = repair_utf8(stderr_tail_)}));
  }

  std::string name_;
  milliseconds grace_;
  std::size_t max_queue_bytes_;
  std::shared_ptr<Receiver> receiver_;
  LineFramer framer_;
  Timer timer_{shared_loop()};

  std::string queue_;
  std::size_t written_ = 0;
  bool blocked_ = false;

  std::string stderr_tail_;
  std::optional<ExitStatus> status_;
  int open_streams_ = 2;
  bool exited_ = false;
  bool closing_ = false;
  bool finishing_ = false;
  Child::Owner child_;
};

}  // namespace

std::unique_ptr<Transport> open_stdio(const Command& command, std::shared_ptr<Receiver> receiver,
                                      const Limits& limits) {
  return std::make_unique<StdioTransport>(command, std::move(receiver), limits);
}

}  // namespace parley::internal
