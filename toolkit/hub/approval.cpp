// A tool call that waits for the application's approval.
#include <optional>
#include <stop_token>

#include "client/base/text.hpp"
#include "toolkit/hub/context.hpp"

namespace parley::internal {
namespace {

/// Ends once the call has been sent, or never will be.
class Approval final : public Latch {
 public:
  Approval(std::shared_ptr<HubContext> context, Tools tools, ToolUse use, CallOptions options)
      : Latch(context->dispatcher),
        context_(std::move(context)),
        tools_(std::move(tools)),
        use_(std::move(use)),
        options_(std::move(options)),
        timer_(context_->loop) {}

  /// On the loop.
  void ask();
  void end(std::exception_ptr error) override;
  /// Once it has ended: the call that was sent, or null.
  [[nodiscard]] detail::Pending* sent() const noexcept { return sent_.get(); }
  [[nodiscard]] std::stop_token stop_token() const { return unwanted_.get_token(); }
  [[nodiscard]] std::string subject() const { return "the call of " + in_quotes(use_.tool.name); }

 private:
  std::shared_ptr<Approval> shared() { return std::static_pointer_cast<Approval>(shared_from_this()); }

  const std::shared_ptr<HubContext> context_;
  const Tools tools_;
  const ToolUse use_;
  CallOptions options_;
  Timer timer_;
  std::optional<std::stop_callback<Job>> on_stop_;
  std::stop_source unwanted_;
  std::shared_ptr<detail::Pending> sent_;
};

/// What the application's `Reply` refers to.
class ApprovalAnswer final : public detail::ReplySink<bool> {
 public:
  explicit ApprovalAnswer(std::shared_ptr<Approval> approval) : approval_(std::move(approval)) {}
  ApprovalAnswer(const ApprovalAnswer&) = delete;
  ApprovalAnswer& operator=(const ApprovalAnswer&) = delete;
  ~ApprovalAnswer() override { refuse(" got no answer from the approval callback"); }

  void succeed(const bool& approved) override { approved ? answer(nullptr) : refuse(" was not approved"); }
  void fail(std::exception_ptr error) override { error ? answer(std::move(error)) : succeed(false); }
  [[nodiscard]] std::stop_token stop_token() const override { return approval_->stop_token(); }

 private:
  void answer(std::exception_ptr error) {
    if (!answered_.exchange(true)) approval_->end_soon(std::move(error));
  }
  void refuse(std::string_view why) {
    if (!answered_) answer(std::make_exception_ptr(CancelledError(concat(approval_->subject(), why))));
  }

  std::shared_ptr<Approval> approval_;
  std::atomic<bool> answered_{false};
};

void Approval::ask() {
  if (context_->closed) return end(hub_closed_error());
  context_->unapproved.insert(shared());
  timer_.start(context_->options.client.input_timeout, [this] {
    shared()->end(std::make_exception_ptr(TimeoutError(subject() + " was not approved in time")));
  });
  on_stop_.emplace(options_.stop, [this] { cancel(); });
  if (options_.stop.stop_requested()) return;
  context_->dispatcher->dispatch([self = shared()] {
    self->context_->scope.run([&] {
      const Reply<bool> reply(std::make_shared<ApprovalAnswer>(self));
      std::exception_ptr error;
      try {
        if (!self->ready()) self->context_->options.approve(self->use_, reply);
      } catch (...) {
        error = std::current_exception();
      }
      if (error) reply.fail(std::move(error));
    });
  });
}

void Approval::end(std::exception_ptr error) {
  if (ready()) return;
  timer_.stop();
  on_stop_.reset();
  try {
    if (!error) sent_ = CallAccess::pending(tools_.call_async(use_.tool.original_name, use_.arguments, options_));
  } catch (...) {
    error = std::current_exception();
  }
  // Whatever the application hung on the token must not run on the loop.
  if (error) context_->loop.run_outside([unwanted = unwanted_]() mutable { unwanted.request_stop(); });
  Latch::end(std::move(error));
  context_->unapproved.erase(shared());
}

/// The approval and then the call, as one. It leaves the delivery to the call, which keeps progress before the result.
class ApprovedCall final : public detail::Pending, public std::enable_shared_from_this<ApprovedCall> {
 public:
  ApprovedCall(Loop& loop, std::shared_ptr<Approval> approval) : loop_(loop), approval_(std::move(approval)) {}

  [[nodiscard]] bool ready() const noexcept override {
    return approval_->ready() && (approval_->sent() == nullptr || approval_->sent()->ready());
  }
  void wait() override {
    approval_->wait();
    if (approval_->sent() != nullptr) approval_->sent()->wait();
  }
  void cancel() override {
    approval_->cancel();
    loop_.post([approval = approval_] {
      if (approval->sent() != nullptr) approval->sent()->cancel();
    });
  }
  void on_ready(Job callback) override {
    approval_->on_ready([self = shared_from_this(), callback = std::move(callback)] {
      if (self->approval_->sent() == nullptr) return callback();
      self->approval_->sent()->on_ready([self, callback] { callback(); });
    });
  }
  void claim() override { approval_->claim(); }
  void* value() override { return approval_->sent() != nullptr ? approval_->sent()->value() : approval_->value(); }

 private:
  Loop& loop_;
  std::shared_ptr<Approval> approval_;
};

}  // namespace

Call<ToolResult> call_once_approved(std::shared_ptr<HubContext> context, Tools tools, ToolUse use,
                                    CallOptions options) {
  Loop& loop = context->loop;
  auto approval = std::make_shared<Approval>(std::move(context), std::move(tools), std::move(use), std::move(options));
  loop.post([approval] { approval->ask(); });
  return Call<ToolResult>(std::make_shared<ApprovedCall>(loop, std::move(approval)));
}

}  // namespace parley::internal
