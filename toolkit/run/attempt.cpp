#include "toolkit/run/attempt.hpp"

#include <algorithm>

#include "client/base/on_exit.hpp"
#include "client/base/text.hpp"
#include "toolkit/run/captures.hpp"
#include "toolkit/run/form.hpp"

namespace parley::internal::run {
namespace {

/// How long a notification may come after its step's result, unless the step has a timeout. Enough for a server that
/// sends on a timer of a few seconds.
constexpr Duration usual_notification_wait = std::chrono::seconds(10);

Response from_tool(const ToolResult& result) { return {to_json(result), result.text()}; }
Response from_read(const ReadResult& result) { return {to_json(result), result.text()}; }
Response from_value(const Json& result) { return {result, result.dump()}; }
Response from_prompt(const PromptResult& result) {
  ToolResult blocks;
  for (const PromptMessage& message : result.messages) blocks.content.push_back(message.content);
  return {to_json(result), blocks.text()};
}

/// A prompt takes only strings, whatever type a variable has.
Json prompt_arguments(const Json& source, const Variables& variables) {
  Json arguments = source;
  for (const auto& [key, value] : source.members())
    if (value.is_string()) arguments.set(key, variables.text(value.as_string()));
  return arguments;
}

CallOptions options_for(const Step& step, const RunOptions& options) {
  CallOptions call{.timeout = step.timeout, .idle_timeout = step.timeout, .stop = options.stop, .bypass_cache = true};
  if (step.verb != Step::Verb::call) return call;
  call.check_arguments = step.check_arguments.value_or(options.check);
  call.check_result = step.check_result.value_or(options.check);
  return call;
}

/// One request that is under way, or what came of it at once.
using Sent = std::variant<Response, Call<Response>>;

Sent send(const Step& step, const Client& client, const CallOptions& options, const Variables& variables) {
  const std::string subject = variables.text(step.subject);
  switch (step.verb) {
    case Step::Verb::call:
      return client.tools().call_async(subject, variables.value(step.arguments), options).as<from_tool>();
    case Step::Verb::read:
      return client.resources().read_async(subject, options).as<from_read>();
    case Step::Verb::prompt:
      return client.prompts()
          .get_async(subject, prompt_arguments(step.arguments, variables), options)
          .as<from_prompt>();
    case Step::Verb::request:
      return client.request_async(subject, variables.value(step.arguments), {.call = options}).as<from_value>();
    default:
      client.require({subject});
      return from_value(client.capabilities().get(subject));
  }
}

/// What `action` returns, or a response that holds its error.
auto or_error(const std::stop_token& stop, const auto& action) -> decltype(action()) {
  try {
    return action();
  } catch (const Error& error) {
    if (stop.stop_requested()) throw CancelledError("the run was stopped");
    return Response{.error = error.to_json()};
  }
}

Response response_to(Sent& sent, const std::stop_token& stop) {
  if (const auto* response = std::get_if<Response>(&sent)) return *response;
  return or_error(stop, [&] { return std::get<Call<Response>>(sent).get(); });
}

/// The step's failures. Only one that has none captures anything.
std::vector<std::string> judge(const Step& step, const Response& response, Variables& variables) {
  try {
    std::vector<std::string> failures = unmet_expectations(step.expect, response, variables);
    if (!failures.empty()) return failures;
    std::vector<Json> values;
    values.reserve(step.captures.size());
    for (const Capture& capture : step.captures) {
      values.push_back(within("cannot capture " + brief(capture.variable),
                              [&] { return captured_value(capture, response, variables); }));
    }
    for (std::size_t index = 0; index < values.size(); ++index)
      variables.set(step.captures[index].variable, values[index]);
    return {};
  } catch (const UsageError& error) {
    return {error.what()};
  }
}

StepReport attempt_together(const Step& step, const Client& client, const RunOptions& options, Variables& variables) {
  std::vector<Sent> sent;
  sent.reserve(step.together.size());
  for (const Step& part : step.together)
    sent.push_back(or_error(options.stop, [&] { return send(part, client, options_for(part, options), variables); }));
  StepReport report{.result = Json::array()};
  for (std::size_t index = 0; index < sent.size(); ++index) {
    const Step& part = step.together[index];
    const Response response = response_to(sent[index], options.stop);
    for (const std::string& failure : judge(part, response, variables))
      report.failures.push_back(concat(std::to_string(index + 1), ". ", part.name, ": ", failure));
    report.result.push_back(response.error.value_or(response.result));
    if (response.error && (*response.error)["kind"] == "connection") report.error = response.error;
  }
  return report;
}

}  // namespace

StepReport attempt(const Step& step, const Connection& connection, const RunOptions& options, Variables& variables) {
  const Client& client = connection.client();
  if (step.verb == Step::Verb::together) return attempt_together(step, client, options, variables);

  CallOptions call = options_for(step, options);
  std::shared_ptr<Inbox> inbox;
  std::vector<Subscription> subscriptions;
  if (!step.answers.empty() || !step.notifications.empty()) {
    inbox = std::make_shared<Inbox>(step, variables);
    connection.deliver_to(inbox);
  }
  // A handler that has answered may still hold the inbox when the next step's question comes.
  const OnExit close_inbox([&] {
    if (inbox) inbox->close();
  });
  Sent sent = or_error(options.stop, [&] {
    call.on_progress = options.on_progress;
    if (!inbox) return send(step, client, call, variables);
    subscriptions = inbox->subscribe(client, {.timeout = step.timeout, .stop = options.stop});
    call.on_progress = [inbox, theirs = options.on_progress](const Progress& progress) {
      inbox->notified("notifications/progress", to_json(progress));
      if (theirs) theirs(progress);
    };
    return send(step, client, call, variables);
  });
  const Response response = response_to(sent, options.stop);
  StepReport report{.failures = judge(step, response, variables), .result = response.result, .error = response.error};
  if (inbox && report.failures.empty()) {
    inbox->wait(step.timeout.value_or(std::min(options.client.timeout, usual_notification_wait)), options.stop);
    report.failures = inbox->unmet();
  }
  return report;
}

}  // namespace parley::internal::run
