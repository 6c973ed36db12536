#include "toolkit/run/inbox.hpp"

#include "client/base/text.hpp"
#include "toolkit/run/form.hpp"
#include "toolkit/run/matching.hpp"

namespace parley::internal::run {
namespace {

void ask_for_whole_log(const Client& client, const CallOptions& options) {
  try {
    client.logging().set_level(LogLevel::debug, options);
  } catch (const RpcError& error) {
    // FastMCP 3 has no such method, and logs all the same.
    if (error.code() != rpc_code::method_not_found) throw;
  }
}

}  // namespace

Inbox::Inbox(const Step& step, Variables variables)
    : variables_(std::move(variables)),
      answer_count_(step.answers.size()),
      missing_(step.notifications.begin(), step.notifications.end()) {
  for (const Json& answer : step.answers) answers_.push_back(variables_.value(answer));
}

std::vector<Subscription> Inbox::subscribe(const Client& client, const CallOptions& options) {
  std::set<std::pair<std::string, std::string>> topics;
  {
    const std::lock_guard lock(mutex_);
    for (const Json& wanted : missing_) {
      const bool by_uri = wanted["method"] == "notifications/resources/updated";
      topics.emplace(as_text(wanted["method"]), by_uri ? variables_.text(wanted["params"]["uri"].as_string()) : "");
    }
  }
  std::vector<Subscription> handles;
  for (const auto& [method, uri] : topics) {
    const auto changed = [self = shared_from_this(), name = method] { self->notified(name, {}); };
    const auto event = [self = shared_from_this(), name = method](const auto& params) {
      self->notified(name, to_json(params));
    };
    if (method == "notifications/tools/list_changed") {
      handles.push_back(client.tools().watch(changed, {.call = options}));
    } else if (method == "notifications/prompts/list_changed") {
      handles.push_back(client.prompts().watch(changed, {.call = options}));
    } else if (method == "notifications/resources/list_changed") {
      handles.push_back(client.resources().watch(changed, {.call = options}));
    } else if (method == "notifications/resources/updated") {
      handles.push_back(client.resources().subscribe(uri, event, {.call = options}));
    } else if (method == "notifications/message") {
      handles.push_back(client.logging().watch(event, {.call = options}));
      ask_for_whole_log(client, options);
    }
  }
  return handles;
}

void Inbox::notified(std::string_view method, const Json& params) {
  const std::lock_guard lock(mutex_);
  for (auto wanted = missing_.begin(); wanted != missing_.end(); ++wanted) {
    if ((*wanted)["method"].as_string() != method) continue;
    const Json* expected = wanted->find("params");
    if (const auto why =
            expected != nullptr ? first_mismatch(*expected, &params, "params", variables_) : std::nullopt) {
      near_misses_[std::string(method)] = *why;
      continue;
    }
    missing_.erase(wanted);
    changed_.notify_all();
    return;
  }
}

std::optional<ElicitResult> Inbox::asked(const std::string& question) {
  const std::lock_guard lock(mutex_);
  if (answer_count_ == 0 || closed_) return std::nullopt;
  if (answers_.empty()) {
    if (!unanswered_) unanswered_ = question;
    return ElicitResult::cancel();
  }
  const Json answer = answers_.front();
  answers_.pop_front();
  return answer.is_object() ? ElicitResult::accept(answer) : ElicitResult{from_json<ElicitAction>(answer)};
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void Inbox::wait(Duration limit, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, limit, [&] { return missing_.empty() || closed_; });
  if (stop.stop_requested()) throw CancelledError("the run was stopped");
}

std::vector<std::string> Inbox::unmet() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> sentences;
  if (unanswered_) sentences.push_back("no answer was left for the question " + brief(*unanswered_));
  if (!answers_.empty()) {
    sentences.push_back(concat("the server asked for ", std::to_string(answer_count_ - answers_.size()), " of the ",
                               std::to_string(answer_count_), " answers"));
  }
  for (const Json& wanted : missing_) {
    const std::string method = as_text(wanted["method"]);
    const auto near_miss = near_misses_.find(method);
    sentences.push_back(near_miss == near_misses_.end() ? concat("no ", method, " came")
                                                        : concat("in the latest ", method, ", ", near_miss->second));
  }
  return sentences;
}

}  // namespace parley::internal::run
