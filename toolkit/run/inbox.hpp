#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "toolkit/run/variables.hpp"

namespace parley::internal::run {

/// Meets what a server sends of its own accord during one attempt at a step: questions, which get the step's answers,
/// and notifications, which are ticked off. Every method is safe from any thread.
class Inbox : public std::enable_shared_from_this<Inbox> {
 public:
  Inbox(const Step& step, Variables variables);

  /// Asks the server for the notifications that are expected. They come for as long as the handles are kept.
  std::vector<Subscription> subscribe(const Client& client, const CallOptions& options);
  void notified(std::string_view method, const Json& params);
  /// The next answer. Nothing if the step has none at all or is over, which leaves the question to the application.
  std::optional<ElicitResult> asked(const std::string& question);
  /// No more can come for this step.
  void close();

  /// Waits for the notifications that are still missing. Throws `CancelledError` once `stop` is stopped.
  void wait(Duration limit, const std::stop_token& stop);
  /// A sentence for each notification that is missing, answer that is left, or question that found none.
  [[nodiscard]] std::vector<std::string> unmet() const;

 private:
  const Variables variables_;
  const std::size_t answer_count_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Json> answers_;
  std::optional<std::string> unanswered_;
  std::vector<Json> missing_;
  std::map<std::string, std::string> near_misses_;  ///< By method: why the latest was not the one expected.
  bool closed_ = false;
};

}  // namespace parley::internal::run
