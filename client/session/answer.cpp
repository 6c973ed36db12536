#include "client/session/answer.hpp"

namespace parley::internal {

Async<> Answer::wait(Duration limit, Job on_started) {
  on_started_ = std::move(on_started);
  const OnExit leave([this] {
    on_started_ = nullptr;
    // Stopping runs the application's stop callbacks. The executor may be the very thread that the handler blocks.
    if (status_ == Status::awaited)
      loop_->run_outside(WorkKind::library, [stop = stop_]() mutable { stop.request_stop(); });
  });
  Timer timer(*loop_);
  timer.start(limit, [this] { changed_.raise(); });
  co_await changed_;
}

void Answer::post_started() {
  loop_->post([self = shared_from_this()] {
    if (self->on_started_) self->on_started_();
  });
}

void Answer::post_outcome(Status status, Json value, std::exception_ptr error) {
  if (posted_.exchange(true) || loop_->inherited()) return;
  loop_->post([self = shared_from_this(), status, value = std::move(value), error = std::move(error)] {
    self->status_ = status;
    self->value_ = value;
    self->error_ = error;
    self->changed_.raise();
  });
}

}  // namespace parley::internal
