#include "client/session/observers.hpp"

#include "parley/fields.hpp"

namespace parley::internal {

std::shared_ptr<Observers> Observers::create(std::shared_ptr<Loop> loop, ClientOptions options,
                                             const Secrets& secrets) {
  auto observers = std::make_shared<Observers>(std::move(loop), std::move(options), secrets);
  observers->dispatcher_->report_failures_to([weak = std::weak_ptr(observers)](const std::string& message) {
    if (const auto self = weak.lock())
      self->diagnostic({DiagnosticKind::handler_failed, "a callback threw: " + message});
  });
  return observers;
}

Observers::Observers(std::shared_ptr<Loop> loop, ClientOptions options, const Secrets& secrets)
    : options_(std::move(options)),
      secrets_(secrets),
      output_(secrets_),
      dispatcher_(std::make_shared<Dispatcher>(std::move(loop), options_.executor)),
      reports_(new_lane()),
      notifications_(new_lane()) {}

std::shared_ptr<CallbackLane> Observers::new_lane() const {
  return std::make_shared<CallbackLane>(dispatcher_, options_.limits.callback_queue_bytes);
}

std::exception_ptr Observers::strict_error(const Diagnostic& diagnostic) const {
  if (!options_.strict) return nullptr;
  return std::make_exception_ptr(ProtocolError(diagnostic.message, {{"diagnostic", to_json(diagnostic.kind)}}));
}

void Observers::diagnostic(Diagnostic diagnostic) {
  if (!options_.on_diagnostic) return;
  diagnostic.message = secrets_.redact(diagnostic.message);
  diagnostic.server = options_.name;
  // Word of a full lane has to get into that lane.
  const std::size_t bytes = diagnostic.kind == DiagnosticKind::callbacks_dropped ? 0 : diagnostic.message.capacity();
  auto report = [this, diagnostic = std::move(diagnostic)] {
    try {
      options_.on_diagnostic(diagnostic);
    } catch (...) {
      // Reporting this as a diagnostic would never end.
    }
  };
  queue(*reports_, std::move(report), bytes);
}

void Observers::queue_trace(Direction direction, std::string_view message) {
  std::string text = secrets_.redact(message);
  const std::size_t bytes = text.capacity();
  auto report = [this, direction, text = std::move(text)] { options_.on_trace(direction, text); };
  queue(*reports_, std::move(report), bytes);
}

void Observers::server_output(std::string_view text) {
  if (options_.on_stderr) queue_output(output_.push(text));
}

void Observers::server_output_ended() { queue_output(output_.finish()); }

void Observers::queue_output(std::string text) {
  if (text.empty()) return;
  const std::size_t bytes = text.capacity();
  auto report = [this, text = std::move(text)] { options_.on_stderr(text); };
  queue(*reports_, std::move(report), bytes);
}

bool Observers::queue(CallbackLane& lane, Job callback, std::size_t bytes) {
  if (lane.push(std::move(callback), bytes, shared_from_this())) return true;
  if (!dropping_.exchange(true)) {
    diagnostic({DiagnosticKind::callbacks_dropped,
                "a callback is too slow, so events past limits.callback_queue_bytes are being dropped"});
    reports_->push([self = shared_from_this()] { self->dropping_ = false; });
  }
  return false;
}

void Observers::run_handler(Job handler) {
  // It counts until it has run, or until an executor has dropped it.
  ++open_handlers_;
  std::shared_ptr<Observers> counted(this, [alive = shared_from_this()](Observers* self) { --self->open_handlers_; });
  dispatcher_->dispatch(WorkKind::handler, [counted = std::move(counted), handler = std::move(handler)]() mutable {
    const std::shared_ptr<Observers> self = std::move(counted);
    self->dispatcher_->run(std::exchange(handler, nullptr));
  });
}

void Observers::close() {
  // Time for the last lines of a log to be shown, but not for a flood.
  constexpr std::chrono::seconds longest_flush{5};
  if (!dispatcher_->in_callback()) {
    const TimePoint deadline = Clock::now() + longest_flush;
    for (CallbackLane* lane : {notifications_.get(), reports_.get()})
      lane->flush(std::chrono::duration_cast<Duration>(deadline - Clock::now()));
  }
  dispatcher_->close();
}

}  // namespace parley::internal
