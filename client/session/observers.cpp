#include "client/session/observers.hpp"

#include <utility>

namespace parley::internal {

std::shared_ptr<Observers> Observers::create(Loop& loop, ClientOptions options) {
  auto observers = std::make_shared<Observers>(loop, std::move(options));
  observers->dispatcher_->on_failure = [weak = std::weak_ptr(observers)](const std::string& message) {
    if (const auto self = weak.lock())
      self->diagnostic({DiagnosticKind::handler_failed, "a callback threw: " + message});
  };
  return observers;
}

Observers::Observers(Loop& loop, ClientOptions options)
    : options_(std::move(options)),
      dispatcher_(std::make_shared<Dispatcher>(Dispatcher{loop, options_.executor})),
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
  // Word of a full lane has to get into that lane.
  const std::size_t bytes = diagnostic.kind == DiagnosticKind::callbacks_dropped ? 0 : diagnostic.message.size() + 1;
  const auto report = [this, diagnostic = std::move(diagnostic)] {
    try {
      options_.on_diagnostic(diagnostic);
    } catch (...) {
      // Reporting this as a diagnostic would never end.
    }
  };
  queue(*reports_, report, bytes);
}

void Observers::queue_trace(Direction direction, std::string_view message) {
  queue(
      *reports_, [this, direction, text = std::string(message)] { options_.on_trace(direction, text); },
      message.size());
}

void Observers::server_output(std::string text) {
  if (!options_.on_stderr) return;
  const std::size_t bytes = text.size();
  queue(
      *reports_, [this, text = std::move(text)] { options_.on_stderr(text); }, bytes);
}

bool Observers::queue(CallbackLane& lane, Job callback, std::size_t bytes) {
  if (lane.push(scoped(std::move(callback)), bytes)) return true;
  if (!dropping_.exchange(true)) {
    diagnostic({DiagnosticKind::callbacks_dropped,
                "a callback is too slow, so events past limits.callback_queue_bytes are being dropped"});
    reports_->push([self = shared_from_this()] { self->dropping_ = false; });
  }
  return false;
}

void Observers::run(Job callback) {
  ++running_;
  dispatcher_->dispatch([this, job = scoped(std::move(callback))] {
    dispatcher_->run_guarded(job);
    --running_;
  });
}

Job Observers::scoped(Job callback) {
  return [self = shared_from_this(), callback = std::move(callback)] { self->scope_.run(callback); };
}

void Observers::close() {
  const TimePoint deadline = Clock::now() + callback_patience;
  const auto time_left = [&] { return std::chrono::duration_cast<Duration>(deadline - Clock::now()); };
  if (!scope_.running_here()) {
    notifications_->flush(time_left());
    reports_->flush(time_left());
  }
  scope_.close(dispatcher_->loop, time_left());
}

}  // namespace parley::internal
