#include "transports/stdio/stdio_transport.hpp"

#include <algorithm>
#include <utility>

#include "client/base/growth.hpp"
#include "client/base/tail.hpp"
#include "client/base/text.hpp"
#include "client/base/utf8.hpp"
#include "client/runtime/loop.hpp"
#include "transports/stdio/line_framer.hpp"

namespace parley::internal {
namespace {

using std::chrono::milliseconds;

// Room for a stack trace.
constexpr std::size_t stderr_tail_bytes = 4096;
// A burst of small requests fits, so their queue is never allocated again. An idle connection keeps no more.
constexpr std::size_t kept_queue_bytes = 16384;
// For an exit that is surely coming: after SIGKILL, or after the end of stdout.
constexpr milliseconds longest_exit{1000};
// For descendants that outlive the server and hold none of its pipes. They have had its whole shutdown to leave.
constexpr milliseconds orphan_grace{100};

class StdioTransport final : public Transport, private Child::Events {
 public:
  StdioTransport(Loop& loop, const Command& command, std::shared_ptr<Receiver> receiver, const Limits& limits,
                 const Secrets& secrets)
      : loop_(loop),
        name_(command.program),
        grace_(command.options.grace),
        max_queue_bytes_(limits.send_queue_bytes),
        receiver_(std::move(receiver)),
        framer_(*receiver_, limits.message_bytes),
        stderr_redactor_(secrets),
        child_(Child::launch(loop, command, *this)) {}

  void send(const Outgoing& message) override {
    std::string_view text = message.text;
    if (queue_.size() - written_ + text.size() > max_queue_bytes_)
      throw LimitError("what the server has yet to read", "send_queue_bytes", max_queue_bytes_);
    if (queue_.empty() && text.size() > kept_queue_bytes) {
      text.remove_prefix(child_->write(text));
      blocked_ = !text.empty();
    }
    // Whatever else this turn of the loop sends goes out in the same write.
    if (queue_.empty() && !blocked_) loop_.defer([this] { flush(); });
    reserve_growing(queue_, queue_.size() + text.size() + 1);
    queue_.append(text) += '\n';
  }

  // https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#shutdown
  void close() override {
    if (std::exchange(closing_, true) || finishing_) return;
    if (queue_.empty()) child_->close_input();
    timer_.start(grace_, [this] { ask_to_stop(grace_); });
  }

  [[nodiscard]] bool has_unread() const override { return child_->has_unread_input(); }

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
    if (stream == Child::Stream::out) {
      framer_.feed(bytes);
    } else {
      receiver_->server_output(std::string(bytes));
      append_to_tail(stderr_tail_, stderr_redactor_.push(bytes), stderr_tail_bytes);
    }
  }

  void on_output_end(Child::Stream stream) override {
    --open_streams_;
    if (stream == Child::Stream::out) framer_.finish();
    if (stream == Child::Stream::out && !closing_ && !finishing_) timer_.start(longest_exit, [this] { finish(); });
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
      ask_to_stop(orphan_grace);
    }
  }

  void ask_to_stop(milliseconds time_left) {
    child_->ask_to_stop();
    timer_.start(time_left, [this] { finish(); });
  }

  void finish() {
    finishing_ = true;
    child_->kill();
    child_->stop_reading();
    timer_.start(longest_exit, [this] { report(); });
    advance();
  }

  void report() {
    timer_.stop();
    const ExitStatus status = status_.value_or(ExitStatus{});
    const std::string how = !status_        ? "closed its stdout"
                            : status.signal ? "was killed by signal " + std::to_string(*status.signal)
                            : status.code   ? "exited with code " + std::to_string(*status.code)
                                            : "exited";
    receiver_->closed(ConnectionError(concat("the server ", in_quotes(name_), " ", how),
                                      {.exit_code = status.code,
                                       .signal = status.signal,
                                       .stderr_tail = repair_utf8(stderr_tail_ + stderr_redactor_.finish())}));
  }

  Loop& loop_;
  std::string name_;
  milliseconds grace_;
  std::size_t max_queue_bytes_;
  std::shared_ptr<Receiver> receiver_;
  LineFramer framer_;
  Timer timer_{loop_};

  std::string queue_;
  std::size_t written_ = 0;
  bool blocked_ = false;

  RedactingStream stderr_redactor_;  ///< Or the tail could start in the middle of a secret.
  std::string stderr_tail_;
  std::optional<ExitStatus> status_;
  int open_streams_ = 2;
  bool exited_ = false;
  bool closing_ = false;
  bool finishing_ = false;
  Child::Owner child_;
};

}  // namespace

std::unique_ptr<Transport> open_stdio(const Command& command, std::shared_ptr<Receiver> receiver, const Limits& limits,
                                      const Secrets& secrets) {
  return std::make_unique<StdioTransport>(*Loop::current(), command, std::move(receiver), limits, secrets);
}

}  // namespace parley::internal
