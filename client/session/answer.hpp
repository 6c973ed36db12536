// How a coroutine on the loop gets an answer from one of the application's handlers.
#pragma once

#include "client/runtime/async.hpp"
#include "client/session/observers.hpp"
#include "parley/handlers.hpp"

namespace parley::internal {

/// One question to the application, and how it was answered. Only `stop_token` and the `post` methods are used off the
/// loop.
class Answer : public std::enable_shared_from_this<Answer> {
 public:
  enum class Status : std::uint8_t { awaited, given, failed, dropped };

  explicit Answer(Loop& loop) : loop_(loop.shared_from_this()) {}

  /// Ends when the status has changed, or after `limit`. `on_started` runs once the handler has begun, which is when
  /// the caller's time becomes the application's. Unless it was answered, leaving this stops the handler's token.
  Async<> wait(Duration limit, Job on_started);

  [[nodiscard]] Status status() const noexcept { return status_; }
  [[nodiscard]] const Json& value() const noexcept { return value_; }
  /// What a handler that `failed` threw.
  [[nodiscard]] std::exception_ptr take_error() noexcept { return std::move(error_); }

  [[nodiscard]] std::stop_token stop_token() const noexcept { return stop_.get_token(); }
  void post_started();
  /// The first one counts.
  void post_outcome(Status status, Json value = {}, std::exception_ptr error = {});

 private:
  const std::shared_ptr<Loop> loop_;
  std::stop_source stop_;
  std::atomic<bool> posted_{false};
  Job on_started_;
  Signal changed_;
  Status status_ = Status::awaited;
  Json value_;
  std::exception_ptr error_;
};

/// What the application's `Reply` refers to.
template <class Result>
class AnswerSink final : public detail::ReplySink<Result> {
 public:
  /// Runs on the thread that replies. What it throws fails the answer.
  using Encode = std::function<Json(const Result&)>;

  AnswerSink(std::shared_ptr<Answer> answer, Encode encode) : answer_(std::move(answer)), encode_(std::move(encode)) {}
  ~AnswerSink() override { answer_->post_outcome(Answer::Status::dropped); }

  void succeed(const Result& result) override {
    try {
      answer_->post_outcome(Answer::Status::given, encode_(result));
    } catch (const Error&) {
      fail(std::current_exception());
    }
  }
  void fail(std::exception_ptr error) override {
    answer_->post_outcome(error ? Answer::Status::failed : Answer::Status::dropped, {}, error);
  }
  [[nodiscard]] std::stop_token stop_token() const override { return answer_->stop_token(); }

 private:
  std::shared_ptr<Answer> answer_;
  Encode encode_;
};

/// On the loop: has `handler(Reply<Result>)` run as a callback. Wait for the answer next.
template <class Result, class Function>
std::shared_ptr<Answer> ask_application(Observers& observers, Function handler,
                                        typename AnswerSink<Result>::Encode encode) {
  auto answer = std::make_shared<Answer>(observers.loop());
  auto sink = std::make_shared<AnswerSink<Result>>(answer, std::move(encode));
  observers.run_handler([answer, sink = std::move(sink), handler = std::move(handler)] {
    if (answer->stop_token().stop_requested()) return;
    answer->post_started();
    std::exception_ptr error;
    try {
      handler(Reply<Result>(sink));
    } catch (...) {
      error = std::current_exception();
    }
    if (error) sink->fail(std::move(error));
  });
  return answer;
}

}  // namespace parley::internal
